"""Yes/no columns, from the catalogue to the reply."""

import pytest

from crs_core.data.facts import Fact
from crs_core.data.records import Catalog, Item, Message
from crs_core.grounding.checking import Checker
from crs_core.grounding.plain import plain_sentences
from crs_core.grounding.reasons import reasons, with_answers
from crs_core.grounding.records import Draft, Taste
from crs_core.grounding.situations import Situations
from crs_core.grounding.wording import fact_sentence
from crs_core.understanding.linker import Linker, Usage
from crs_core.understanding.turns import link_messages, read_turns
from crs_core.understanding.wishing import WishReader

HEADERS = ("kind", "Kid safe", "is_vegan", "In stock", "has_nuts", "boxed", "iced", "serves")
ROWS = {
    "Plum Slice": "cake,No,false,0,n,,yes,1",
    "Rum Baba": "bun,No,false,1,y,,no,1",
    "Oat Round": "biscuit,Yes,true,1,n,yes,partly,1",
}
CATALOG = Catalog(
    tuple(
        Item(
            title,
            title,
            attributes={h: (c,) * bool(c) for h, c in zip(HEADERS, row.split(","), strict=True)},
        )
        for title, row in ROWS.items()
    ),
    HEADERS,
)
LINKER, READER = Linker(CATALOG, Usage()), WishReader(CATALOG)


def talk(text):
    return [Message(("user", "assistant")[n % 2], t) for n, t in enumerate(text.split("|"))]


def situation(text, kind, taste=None):
    return Situations(CATALOG)(read_turns(talk(text), LINKER), kind, "Plum Slice", taste=taste)


def test_a_flag_holds_nothing_but_answers():
    assert CATALOG.flags == ("Kid safe", "is_vegan", "In stock", "has_nuts", "boxed")
    assert CATALOG.measures == ("serves",)
    assert [m.key for m in LINKER.link("Yes, a cake. No, that's true: Y")] == ["cake"]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Yes please, a cake", "kind=cake"),
        ("I need a kid-safe vegan cake", "Kid safe=yes is_vegan=true kind=cake"),
        ("Something safe for kids", "Kid safe=yes"),
        ("A bun that is not kid safe", "kind=bun Kid safe=no"),
        ("a non-vegan cake", "is_vegan=false kind=cake"),
        ("nothing that isn't vegan", "is_vegan=true"),
        ("One that is in stock, without nuts", "In stock=1 has_nuts=n"),
        ("A nut-free bun, nothing out of stock", "has_nuts=n kind=bun In stock=1"),
        ("Nothing boxed", "boxed!=yes"),
        ("Vegan please|Sure?|Actually, not vegan", "is_vegan=false"),
        ("Kid safe and boxed|Sure?|It doesn't have to be boxed", "Kid safe=yes"),
        ("Hi|Should it be vegan?|Yes", "is_vegan=true"),
        ("Hi|Try Rum Baba.|Is it vegan?", ""),
    ],
)
def test_the_header_is_the_wish(said, expected):
    wishes = READER.read(talk(said), link_messages(talk(said), LINKER))
    read = (f"{w.attributes[0]}{'=' if w.wanted else '!='}{w.values[0]}" for w in wishes)
    assert " ".join(read) == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Is Oat Round kid safe?", "Oat Round is kid safe."),
        ("Is Rum Baba vegan?", "Rum Baba is not vegan."),
        ("Does Plum Slice have nuts?", "Plum Slice does not have nuts."),
        ("Is Rum Baba boxed?", 'I don\'t have "boxed" for Rum Baba.'),
        (
            "Do you have Plum Slice in stock?",
            "Plum Slice is in the catalogue. It is not in stock.",
        ),
    ],
)
def test_a_question_about_a_flag_gets_the_plain_answer(said, expected):
    asked = situation(said, "chit-chat")
    draft = with_answers(Draft("Yes.", reasons(asked)), asked)
    assert (draft.text, " ".join(plain_sentences(asked, draft.chosen))) == ("", expected)


def test_a_header_of_unknown_grammar_is_quoted():
    assert fact_sentence(Fact(0, "Gift wrap?", ("N",), True)) == 'It is not marked "gift wrap".'


def test_a_no_is_a_reason_only_if_it_was_wished_for():
    def flags(taste):
        pool = situation("I love Rum Baba", "recommendation", taste).pool
        return [(p.fact.text, "named" in p.cues) for p in pool if p.fact.attribute in CATALOG.flags]

    assert flags(Taste()) == []
    assert flags(Taste(["no"], pairs=[("Kid safe", "no")])) == [("Kid safe: No", True)]
    assert flags(Taste(["no"], pairs=[("iced", "no")])) == []


def test_a_draft_cannot_turn_a_no_into_a_yes():
    check = Checker(LINKER).start(situation("A cake", "recommendation"), ())
    assert check.passes("Try Plum Slice.") and check.passes("It is not kid safe.")
    assert not any(map(check.passes, ["It is kid safe.", "Try Plum Slice, it is vegan."]))
