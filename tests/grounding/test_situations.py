import pytest

from crs_core.data.records import Catalog, Item
from crs_core.grounding.checking import Checker
from crs_core.grounding.plain import plain_sentences
from crs_core.grounding.reasons import reasons, with_answers
from crs_core.grounding.records import Draft, Taste
from crs_core.grounding.release import Release
from crs_core.grounding.situations import Situations
from crs_core.practice.exchanges import Practice
from crs_core.understanding.linker import Linker, Usage
from crs_core.understanding.turns import Turn


def book(key, title, year, author, genres, price, description=""):
    attributes = {"author": author, "genre": genres, "price": (price,)}
    return Item(key, title, year, description, attributes)


CATALOG = Catalog(
    (
        book(
            "1",
            "Salt Roads",
            1994,
            ("Ina Voss",),
            ("mystery", "horror"),
            "12.50",
            "Ferries vanish.",
        ),
        book(
            "2",
            "Glass Orchard",
            2001,
            ("Ina Voss",),
            ("mystery",),
            "9",
            "Apples chime. Crows listen.",
        ),
        book("3", "Low Tide", None, (), ("mystery", "comedy"), "20"),
    ),
    ("author", "genre", "price"),
)
build = Situations(CATALOG)


def texts(pieces):
    return [piece.text for piece in pieces]


def test_the_pool_has_the_top_item_the_discussed_and_the_requests_knowledge():
    turns = [Turn("user", "I liked Glass Orchard", ("2",))]
    situation = build(turns, "recommendation", "1", ["", "Free post.", "Free  post.", " \u200b"])
    assert [(p.item and p.item.id, p.index) for p in situation.pool] == [
        *(("1", n) for n in range(5)),
        *(("2", n) for n in range(6)),
        (None, 1),
    ]
    assert texts(reasons(situation)) == [
        "Salt Roads (1994), author: Ina Voss",
        "Salt Roads (1994): Ferries vanish.",
    ]


def test_a_wish_is_the_reason_and_a_refused_value_never_is():
    turns = [Turn("user", "...", values=("horror",))]
    assert texts(reasons(build(turns, "recommendation", "1")))[0].endswith("genre: horror")
    refused = build(turns, "recommendation", "1", taste=Taste(refused=["horror"]))
    assert not any("horror" in text for text in texts(refused.pool))


def test_a_year_is_no_reason_but_answers_its_question():
    catalog = Catalog((Item("1", "Opus", 1903),))
    assert not any("year" in e.reply for e in Practice(catalog, 0).recommendations(20))

    def answer(question):
        turns = [Turn("assistant", "Try Opus", ("1",)), Turn("user", question)]
        situation = Situations(catalog)(turns, "chit-chat", None)
        return plain_sentences(situation, reasons(situation))

    assert answer("What is it about?") == ["I don't have that information for Opus (1903)."]
    assert answer("When is it from?") == ["The year of Opus (1903) is 1903."]


@pytest.mark.parametrize(
    ("item", "question", "expected"),
    [
        ("1", "Who is the author?", "author: Ina Voss"),
        ("1", "Who wrote it?", "author: Ina Voss"),
        ("1", "How much is it?", "price: 12.50"),
        ("1", "When did it come out?", "year: 1994"),
        ("1", "What genre is it?", "genre: mystery, horror"),
        ("2", "What is it about?", "Apples chime."),
        ("3", "Who is the author?", "author: not listed"),
    ],
)
def test_a_question_points_to_its_fact(item, question, expected):
    turns = [Turn("assistant", "Try this.", (item,)), Turn("user", question)]
    assert [piece.fact.text for piece in reasons(build(turns, "chit-chat", "3"))] == [expected]


@pytest.mark.parametrize(
    ("said", "taste", "expected"),
    [
        (
            "Why?",
            Taste(),
            "Salt Roads (1994) shares its author with Glass Orchard (2001): Ina Voss.",
        ),
        (
            "Why?",
            Taste(["horror"], disliked=["2"]),
            "Salt Roads (1994) fits what you asked for. Its genre is horror.",
        ),
        ("Why?", Taste(disliked=["2"]), "About Salt Roads (1994): Ferries vanish."),
        ("How much is it?", Taste(), "The price of Salt Roads (1994) is 12.50."),
        ("Sounds good", Taste(), "Glad to help. Just ask if you'd like another suggestion."),
    ],
)
def test_a_draft_that_is_beside_the_point_gives_way_to_a_plain_answer(said, taste, expected):
    turns = [Turn("user", "Glass Orchard", ("2",)), Turn("assistant", "Try Salt Roads", ("1",))]
    situation = build([*turns, Turn("user", said)], "chit-chat", None, taste=taste)
    draft = with_answers(Draft("What a year.", situation.pool[-1:]), situation)
    assert (draft.text, " ".join(plain_sentences(situation, draft.chosen))) == ("", expected)
    release = Release(situation, draft.chosen, Checker(Linker(CATALOG, Usage())))
    assert release.more(expected) and not release.plain


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who's in it?", ["crew"]),
        ("Who made it?", ["lead"]),
        ("Who worked on it?", ["lead", "crew"]),
    ],
)
def test_those_in_an_item_are_its_longest_list_of_names(question, expected):
    item = Item("1", "Opus", attributes={"lead": ("Al Bo",), "crew": ("Cy Do", "Ed Fay")})
    turns = [Turn("assistant", "Try Opus", ("1",)), Turn("user", question)]
    pool = Situations(Catalog((item,), ("lead", "crew")))(turns, "chit-chat", None).pool
    assert [piece.fact.attribute for piece in pool if "asked" in piece.cues] == expected


def test_practice_replies_pass_the_check_and_use_their_own_pool():
    checker, exchanges = Checker(Linker(CATALOG, Usage())), Practice(CATALOG, 0).exchanges(300)
    for e in exchanges:
        assert e.uses
        assert set(map(id, e.uses)) <= set(map(id, e.situation.pool))
        release = Release(e.situation, e.uses, checker)
        assert release.more(e.reply) and not release.plain, e.reply
    assert len({exchange.reply for exchange in exchanges}) > 60


@pytest.mark.parametrize("value", ["mystery", "horror"])
def test_a_yes_or_no_question_asks_for_the_attribute_of_its_value(value):
    turns = [
        Turn("assistant", "Try Low Tide", ("3",)),
        Turn("user", f"Is it a {value}?", (), (value,)),
    ]
    asked = [piece for piece in build(turns, "chit-chat", None).pool if "asked" in piece.cues]
    assert [piece.fact.attribute for piece in asked] == ["genre"]
