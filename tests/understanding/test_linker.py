import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crs_core.data.records import Catalog, Item, Message
from crs_core.understanding.counting import learn_usage
from crs_core.understanding.linker import Linker, Mention, Usage


def item(id, title, year=None, genre=(), star=(), description=""):
    return Item(id, title, year, description, {"genre": genre, "star": star})


CATALOG = Catalog(
    (
        item("alien", "Alien", 1979, ("Sci-Fi",), ("Sigourney Weaver",), "An alien hunts a crew."),
        item("saw", "Saw", 2004, ("Thriller",), ("Rain",)),
        item("it90", "It", 1990),
        item("it17", "It", 2017),
        item("you", "You", 2009, ("Love", "Comedy")),
        item("thing", "The Thing", 1982),
        item("inception", "Inception", 2010, ("Thriller",)),
        item("bill", "Kill Bill"),
        item("bill2", "Kill Bill: Volume 2", 2004),
        item("amelie", "Amélie", 2001, ("Comedy",)),
        item("airplane", "Airplane!", 1980, ("Comedy",)),
        item("spider", "Spider-Man", 2002),
        item("don", "Don", 2006),
        item("breathe", "Don't Breathe", 2016),
        item("fast", "Fast & Furious", 2009),
        item("king", "The King of Comedy", 1982),
        item("follows", "It Follows", 2014),
        item("br", "Blade Runner 2049", 2017),
        item("totoro", "となりのトトロ", 1988),
        *(item(f"filler{n}", f"Filler {n}", genre=("Comedy",)) for n in range(40)),
    ),
    ("genre", "star"),
)
TALK = [
    *[Message("user", "thank you, I love it")] * 60,
    *[Message("user", "the thing is, I saw rain")] * 2,
    Message("assistant", "Try It (2017), a comedy.", ("it17",)),
    Message("assistant", "A secret thriller is Inception."),
]
USAGE = learn_usage(CATALOG, TALK)
LINKER = Linker(CATALOG, USAGE)


def found(text, items=None):
    return [(m.key, text[m.start : m.end]) for m in LINKER.link(text, items)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I loved Alien. Nothing like Saw, please.", [("alien", "Alien"), ("saw", "Saw")]),
        ("i loved inception", [("inception", "inception")]),
        ("Inception's ending", [("inception", "Inception")]),
        ("kill bill volume 2!", [("bill2", "kill bill volume 2")]),
        ("AMELIE", [("amelie", "AMELIE")]),
        ("ß… Ame\u0301lie (2001)", [("amelie", "Ame\u0301lie (2001)")]),
        ("Airplane! (1980) is fun", [("airplane", "Airplane! (1980)")]),
        ("spiderman or spider man", [("spider", "spiderman"), ("spider", "spider man")]),
        ("dont breathe", [("breathe", "dont breathe")]),
        ("fast and furious", [("fast", "fast and furious")]),
        ("私はとなりのトトロが好き", [("totoro", "となりのトトロ")]),
        ('have you seen "it"?', [("it17", "it")]),
        ("it (1990) was long", [("it90", "it (1990)")]),
        ("I liked It 1990 more", [("it90", "It")]),
        ("Inception (2011)", [("inception", "Inception (2011)")]),
        ("The Thing is great", [("thing", "The Thing")]),
        ("like Saw, It, or none", [("saw", "Saw"), ("it17", "It")]),
        ("comedies or thrillers", [("comedy", "comedies"), ("thriller", "thrillers")]),
        (
            "scifi, sigourney weaver",
            [("sci-fi", "scifi"), ("sigourney weaver", "sigourney weaver")],
        ),
        ("the king of comedy", [("king", "the king of comedy")]),
        ("anything with Rain?", [("rain", "Rain")]),
    ],
)
def test_links(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I liked it",
        "I LIKED IT",
        "You should see...",
        "Thank You",
        "Well, You know",
        "I think It's fine",
        "Please Don't",
        "Saw it, the thing is an alien",
        "I met Tom Saw",
        "I liked it! Follows the book.",
        "inceptions",
        "Inception (1950)",
        "I love the rain",
    ],
)
def test_names_nothing(text):
    assert found(text) == []


def test_short_titles_need_a_mark_even_with_nothing_learnt():
    linker = Linker(CATALOG, Usage())
    assert linker.link("I liked it, you know") == []
    assert linker.link("I liked It") == [Mention("item", "it90", 8, 10)]


def test_given_items_replace_linking_but_not_values():
    text = "it, Alien and It (2017) are no comedy"
    assert found(text, ["it17"]) == [("it17", "it"), ("it17", "It (2017)"), ("comedy", "comedy")]
    assert found(text, []) == [("comedy", "comedy")]
    assert found("The King of Comedy", ["king"]) == [("king", "The King of Comedy")]


def test_given_items_that_share_a_title_are_told_by_year():
    assert [key for key, _ in found("It (1990) or It (2017)", ["it17", "it90"])] == ["it90", "it17"]


def test_a_given_item_that_is_not_in_the_text_has_no_offsets():
    assert LINKER.link("a comedy", ["saw", "saw", "unknown"]) == [
        Mention("value", "comedy", 2, 8),
        Mention("item", "saw", None, None),
    ]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("it", "it17"),
        ("It (1990)", "it90"),
        ("It, 1990", "it90"),
        ("Blade Runner 2049", "br"),
        ("Alien (2020)", None),
        ("Alien Nation", None),
        ("Comedy", None),
    ],
)
def test_resolves_a_whole_title(name, expected):
    assert LINKER.resolve(name) == expected


def test_usage_is_counts_of_catalogue_phrases(tmp_path):
    path = tmp_path / "usage.json"
    USAGE.save(path)
    loaded = Usage.load(path)
    assert list(loaded.others.values()) == [[60, 0, 0]] and "thank" not in path.read_text()
    assert loaded == Usage(
        meant={"it": 1, "inception": 1},
        plain={"alien": 2, "you": 60, "it": 60, "the thing": 2, "saw": 2, "rain": 2},
        popularity={"it17": 1},
        overused={"love": 60},
        # Not "thank", "is" or "secret", which the catalogue lacks.
        words=dict.fromkeys(("you", "love", "it"), 60)
        | dict.fromkeys(("the", "thing", "saw", "rain"), 2)
        | dict.fromkeys(("a", "comedy", "thriller"), 1)
        # Each message with a comma has two clauses.
        | {".": 60 * 2 + 2 * 2 + 3 + 1},
        after={".": 2},
        plain_before={"you": {"*": 60}, "it": {"*": 60}},
        plain_after={"you": {"*": 60}, "it": {"*": 60}},
        others=loaded.others,
    )


def test_an_empty_catalogue_links_nothing():
    assert Linker(Catalog(()), Usage()).link("Alien") == []


PIECES = ["It", "Alien", " ", " (2017)", "Airplane", "!", "İ", "ﷺ", "&", "'", "comedy", "\n", "ト"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_spans_are_in_order_and_stand_on_the_right_words(text):
    text += "\nInception"
    mentions = LINKER.link(text)
    edges = [edge for mention in mentions for edge in (mention.start, mention.end)]
    assert edges == sorted(edges)
    assert mentions[-1] == Mention("item", "inception", len(text) - 9, len(text))
