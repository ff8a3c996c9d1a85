import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crs_core.data.facts import Fact, item_facts
from crs_core.data.records import Catalog, Item
from crs_core.grounding.checking import Checker
from crs_core.grounding.plain import plain_sentences
from crs_core.grounding.records import Piece, Situation
from crs_core.grounding.release import Release, split_sentences
from crs_core.grounding.wording import fact_sentence
from crs_core.understanding.linker import Linker, Usage
from crs_core.understanding.turns import Turn

ATTRIBUTES = ("genre", "director", "writer", "list_price")


def item(title, year, description, *cells):
    values = (tuple(filter(None, cell.split("|"))) for cell in cells)
    attributes = dict(zip(ATTRIBUTES, values, strict=True))
    return Item(f"{title} {cells}", title, year, description, attributes)


ALIEN = item(
    "Alien", 1979, "A crew is hunted. Dr. Ash lies.", "horror|sci-fi", "Ridley Scott", "", "9"
)
MIA = item("Mamma Mia! Here We Go Again", 2018, "", "music", "Ol Parker", "Ol Parker", "$12.50")
ITEMS = (
    ALIEN,
    MIA,
    item("Alien", 1979, "Ripley watches Up", "horror", "R. Scott", "Dan O'Bannon", ""),
    item("Mamma Mia!", 2008, "Three men come.", "music|family", "Phyllida Lloyd", "", "1,200"),
    item("Mr. & Mrs. Smith", 2005, "Spies wed.", "action", "Doug Liman", "Al Ray Jr.|Cher", "7,5"),
    item("Airplane!", None, "It is a horror to fly in 1999.", "comedy", "Ed Wood", "", "n/a"),
    item("Ed Wood", None, "A director, Ol Parker, fails.", "comedy", "Ed Wood", "Tim Burton", ""),
    item("It", None, "A clown.", "horror", "Andy Muschietti", "Stephen King", "300"),
    item("Up", 2009, "", "family", "Pete Docter", "Warner Bros. Pictures", ""),
    item("300", 2006, "Spartans fight.", "action", "Zack Snyder", "", "2009"),
)
CHECKER = Checker(Linker(Catalog(ITEMS, ATTRIBUTES), Usage()))
NOTES = ["Alien (1979) won 1 Oscar. It was shot at Shepperton.", "{ships} in 3 days", "Long " * 200]
SEEDED = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def facts(of, *indices):
    rows = item_facts(of)
    return [Piece(rows[n].text, n, of, rows[n]) for n in indices or range(len(rows))]


def situation(subject=ALIEN, kind="recommendation"):
    return Situation((Turn("user", "I liked one.", (MIA.id,)),), (), kind, subject)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Hi!", "how are you?", "It costs $12.50.", "Fine..."],
        ["Try Mamma Mia! Here We Go Again (2018).", "It is fun."],
        ["Try Airplane! (1980).", "Or Airplane!", "Airplane! is by J. K. Ray and Dr. No."],
        ["Try It.", "Or Us.", "Ask Mrs. Ray."],
        ['He said "go."', "Go"],
        ["很好。", "试试！"],
        [],
    ],
)
def test_splitting(sentences):
    assert split_sentences(" ".join(sentences), [MIA.name, "Airplane!"]) == sentences


@pytest.mark.parametrize(
    ("draft", "kept", "ending"),
    [
        ("Try Alien (1979). It is horror.", ["Try Alien (1979).", "It is horror."], None),
        ("Try Alien (1979). Enjoy! enjoy.", ["Try Alien (1979).", "Enjoy!"], None),
        (
            "Try Alien (1979). It is comedy. Bye.",
            ["Try Alien (1979)."],
            "Its director is Ridley Scott.",
        ),
        ("Ridley Scott made Alien (1979). Try Jaws.", ["Ridley Scott made Alien (1979)."], ""),
        (
            "Alien is by Ridley Scott.",
            ["Alien is by Ridley Scott."],
            "You might like Alien (1979).",
        ),
        ("Enjoy the film! Try Alien (1979). Enjoy!", ["Try Alien (1979).", "Enjoy!"], None),
        ("", [], "You might like Alien (1979). Its director is Ridley Scott."),
        (" ... ?", [], "You might like Alien (1979). Its director is Ridley Scott."),
    ],
)
def test_release(draft, kept, ending):
    release = Release(situation(), facts(ALIEN, 1), CHECKER)
    said = release.more(draft)
    assert (said[: len(kept)], " ".join(said[len(kept) :])) == (kept, ending or "")
    assert release.plain == (ending is not None)


@pytest.mark.parametrize(
    ("checker", "written", "said"),
    [
        (CHECKER, "Its genre is horror, sci-fi.", "Its genres are horror and sci-fi."),
        (CHECKER, "Its genre is horror, I think.", "Its genre is horror, I think."),
        (None, "Its genre is horror, sci-fi.", "Its genre is horror, sci-fi."),
    ],
)
def test_a_copied_list_is_put_in_words(checker, written, said):
    release = Release(situation(), facts(ALIEN, 0), checker)
    assert release.more(f"Try Alien (1979). {written}") == ["Try Alien (1979).", said]
    assert not release.plain


def test_a_sentence_is_judged_as_soon_as_the_next_begins():
    release = Release(situation(), [], CHECKER)
    assert release.more("Try Alien (1979).", finished=False) == []
    assert release.more("Try Alien (1979). I", finished=False) == ["Try Alien (1979)."]
    assert not release.over
    assert release.more("Try Alien (1979). It is comedy. D", finished=False) == []
    assert release.over and release.plain


@pytest.mark.parametrize(
    ("attribute", "values", "expected"),
    [
        ("genre", ("a", "b", "c"), "Its genres are a, b and c."),
        ("category", ("a", "b"), "Its categories are a and b."),
        ("Country of origin", ("A", "B"), "Its countries of origin are A and B."),
        ("tags", ("a",), "Its tags are a."),
        ("page_count", ("310",), "Its page count is 310."),
        ("ISBN", ("1",), "Its ISBN is 1."),
        ("brand", ("Acme Inc.",), "Its brand is Acme Inc."),
        ("made_in", ("Peru",), "It is made in Peru."),
        ("in_stock", ("yes",), 'For it, "in stock" is yes.'),
        ("director", (), "I don't have its director."),
    ],
)
def test_fact_sentences(attribute, values, expected):
    assert fact_sentence(Fact(0, attribute, values)) == expected


@pytest.mark.parametrize(
    ("given_", "chosen", "said", "expected"),
    [
        (situation(), facts(ALIEN, 4, 5), "", "You might like Alien (1979). A crew is hunted."),
        (situation(ALIEN, "chit-chat"), facts(ALIEN, 1, 2), "",
         "The director of Alien (1979) is Ridley Scott. I don't have its writer."),
        (situation(), facts(MIA, 0) + facts(ALIEN, 3), "Try Alien (1979).",
         f"The genre of {MIA.name} is music. The list price of Alien (1979) is 9."),
        (situation(), facts(ALIEN, 3), f"Try Alien (1979). {MIA.name} is good too.",
         "The list price of Alien (1979) is 9."),
        (situation(MIA), facts(MIA, 1, 2), f"Ol Parker directed {MIA.name}.",
         "Its writer is Ol Parker."),
        (situation(None, None), [Piece("a {b} \\1", 0)], "", "a {b} \\1."),
        (situation(None, None), [Piece("Short one. " + "x " * 300, 0)], "", "Short one."),
        (situation(None, None), [], "", "I don't know much about that."),
        (situation(None, None), [], "Oh!", "I don't know much about that."),
        (situation(None, None), [], "That sounds like fun.", ""),
        (situation(None, "question"), [], "Hello there, friend.", "What are you looking for?"),
        (situation(None, "chit-chat"), [], "", "Just ask if you'd like a suggestion."),
    ],
)  # fmt: skip
def test_plain_replies(given_, chosen, said, expected):
    assert " ".join(plain_sentences(given_, chosen, said)) == expected


PARTS = [MIA.name, "Mamma Mia!", "Alien (1979)", "Try", "it is", "Dr.", "(", '"', "。", *". ! ?\n"]


@SEEDED
@given(st.lists(st.sampled_from([*PARTS, " ", ". "]), max_size=14), st.sets(st.integers(0, 99)))
def test_where_a_draft_is_cut_makes_no_difference(parts, cuts):
    draft, cuts = "".join(parts), sorted(cuts)
    whole = Release(situation(), facts(ALIEN, 1), CHECKER).more(draft)
    for ends in (cuts, range(len(draft))):
        release, said = Release(situation(), facts(ALIEN, 1), CHECKER), []
        for text, finished in [*((draft[:end], False) for end in ends), (draft, True)]:
            said += [] if release.over else release.more(text, finished)
        assert said == whole


POOL = [piece for of in ITEMS for piece in facts(of)]


@SEEDED
@given(
    st.sampled_from(ITEMS),
    st.sampled_from(["recommendation", "question", "chit-chat"]),
    st.data(),
)
def test_plain_replies_pass_the_check(subject, kind, data):
    notes = [Piece(text, n) for n, text in enumerate(NOTES)]
    pieces = st.one_of(*map(st.sampled_from, (facts(subject), POOL, notes)))
    chosen = data.draw(st.lists(pieces, max_size=4))
    given_ = situation(subject, kind)
    reply = " ".join(plain_sentences(given_, chosen))
    release = Release(given_, chosen, CHECKER)
    assert release.more(reply)
    assert not release.plain, reply
