"""Titles as people type them. The catalogue and the chats are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crs_core.data.records import Catalog, Item, Message
from crs_core.understanding.counting import learn_usage
from crs_core.understanding.linker import Linker, Usage
from crs_core.understanding.typos import Typos

# Id, title, year, mentions and description. "Loved" is kept as a cue because a title has it.
ROWS = """
shawshank|The Shawshank Redemption|1994|80|A banker is sent to Shawshank.
rocky|Rocky|1976|30|
rocky2|Rocky II|1979|5|
rocky3|Rocky III|1982|5|
godfather2|The Godfather Part II|1974|5|
t2|Terminator 2: Judgment Day|1991|20|
matrix|The Matrix|1999|50|
crazy|Crazy, Stupid, Love|2011|5|
lambs|Silence of the Lambs, The|1991|5|
dude|Dude, Where's My Car%3F|2000|5|
ferris|Ferris Bueller's Day Off|1986|30|
fellowship|The Lord of the Rings: The Fellowship of the Ring|2001|50|
return|The Lord of the Rings: The Return of the King|2003|60|
inception|Inception|2010|60|
gump|Forrest Gump|1994|30|
moneyball|Moneyball|2011|40|
dune84|Dune|1984|5|
dune21|Dune|2021|20|
ocean60|Ocean's 11|1960|1|
ocean01|Ocean's Eleven|2001|20|
inside|Inside Out|2015|60|A girl looks inside herself, and inside her head.
thanks|Thank You for Your Service|2017|60|
heat|Heat|1995|6|The heat is on in the forest.
radio|Radio|2003|3|A radio plays.
her|Her|2013|10|
beach|The Beach|2000|60|A breach of trust.
scary|Scary Movie|2000|200|
loved|The Loved One|1965|0|
show|Kevin Hart: Let Me Explain|2013|30|
fuzz|Hot Fuzz|2007|10|
shaun|Shaun of the Dead|2004|60|
hound|The Hound of the Baskervilles|1959|1|
fear|Fear|1996|5|
vegas|Fear and Loathing in Las Vegas|1998|5|
tis|'Tis: A Memoir|1999|30|
moon|Moon|2009|30|
x|X|2022|30|
"""
TABLE = [row.split("|") for row in ROWS.strip().splitlines()]
CATALOG = Catalog(
    tuple(
        Item(key, title, int(year), about, {"star": ("Kevin Hart",) * (key == "show")})
        for key, title, year, _, about in TABLE
    ),
    ("star",),
)
TALK = [
    *(
        Message("user", f"I loved {CATALOG[key].name}", (key,))
        for key, _, _, mentions, _ in TABLE
        for _ in range(int(mentions))
    ),
    *[Message("user", "Thank you, I told her to look inside the car for a day", ())] * 200,
    *[Message("user", "we sat in the heat by the radio", ())] * 4,
    *[Message("user", "the radio is scary", ())] * 20,
]
LINKER = Linker(CATALOG, learn_usage(CATALOG, TALK))


def found(text, items=None):
    return {text[m.start : m.end]: m.key for m in LINKER.link(text, items)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("i liked shawshank", {"shawshank": "shawshank"}),
        ("Matrix was fun", {"Matrix": "matrix"}),
        ("more like ferris bueller", {"ferris bueller": "ferris"}),
        ("return of the king", {"return of the king": "return"}),
        ("lord of the rings", {"lord of the rings": "fellowship"}),
        ("Lord of the Rings (2003)", {"Lord of the Rings (2003)": "return"}),
        ("anything like LOTR?", {"LOTR": "fellowship"}),
        ("Rocky 2 beats rocky three", {"Rocky 2": "rocky2", "rocky three": "rocky3"}),
        ("Rocky 1, 2 and 3", {"Rocky": "rocky", "2": "rocky2", "3": "rocky3"}),
        ("godfather 2 or terminator II", {"godfather 2": "godfather2", "terminator II": "t2"}),
        ("I saw Rocky 9 times", {"Rocky": "rocky"}),
        ("crazy stupid love", {"crazy stupid love": "crazy"}),
        ("the silence of the lambs", {"the silence of the lambs": "lambs"}),
        ("dude wheres my car", {"dude wheres my car": "dude"}),
        ("Try Incepton or forest gump", {"Incepton": "inception", "forest gump": "gump"}),
        ("Try Money Ball", {"Money Ball": "moneyball"}),
        ("Try Dune", {"Dune": "dune21"}),
        ("the 1984 version of Dune", {"Dune": "dune84"}),
        ("Dune, the 1984 one", {"Dune": "dune84"}),
        ("oceans 11", {"oceans 11": "ocean01"}),
        ("Try Ocean's 11", {"Ocean's 11": "ocean60"}),
        ("anything with Kevin Hart", {"Kevin Hart": "kevin hart"}),
        ("Some: Dune, Her, and others", {"Dune": "dune21", "Her": "her"}),
        ("loved hot fuzz, hated shaun, nothing scary", {"hot fuzz": "fuzz", "shaun": "shaun"}),
        ("The Hound of Baskervilles", {"The Hound of Baskervilles": "hound"}),
        ("I liked Fear and Loathing", {"Fear and Loathing": "vegas"}),
        ("I liked Moon on Netflix", {"Moon": "moon"}),
        ("i loved heat", {"heat": "heat"}),
        ("I had these: inception, heat", {"inception": "inception", "heat": "heat"}),
        ("I had these\n- heat\n- others", {"heat": "heat"}),
    ],
)
def test_links(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Thank you for that",
        "i told her about the heat",
        "some scary movies",
        "I had these: rain, heat",
        "I liked Rocky 9 a lot",
        "I liked Talk Radio",
        "I liked Castaway on the Moon",
        "I liked X+Y",
        "I liked A Memoir",
        "I liked Radio's Ghost",
        "I liked Sons of the Radio",
        "I liked:\nInside\nBreach\n",
        "Lord of the Rings (1978)",
        "https://example.com/inception/",
    ],
)
def test_names_nothing(text):
    assert found(text) == {}


def test_a_new_catalogue_links_what_is_distinctive():
    linker = Linker(CATALOG, Usage())
    text = "I liked Shawshank, Incepton and godfather 2, not Ferris"
    assert [m.key for m in linker.link(text)] == ["shawshank", "inception", "godfather2"]


def test_descriptions_in_a_script_without_capitals_do_not_hide_its_titles():
    items = (Item(str(n), "活着" if n == 0 else f"书{n}", None, "生活看着") for n in range(300))
    catalog = Catalog(tuple(items))
    assert [m.key for m in Linker(catalog, learn_usage(catalog, [])).link("我喜欢活着")] == ["0"]


def test_a_given_item_is_placed_on_its_short_form():
    assert found("Shawshank, not Matrix", ["shawshank"]) == {"Shawshank": "shawshank"}


def test_the_literal_reading_mends_nothing():
    text = "Try Incepton, Shawshank or Moneyball"
    assert [m.key for m in LINKER.link_literally(text)] == ["moneyball"]


def slips(word):
    cuts = [(word[:n], word[n:]) for n in range(1, len(word) + 1)]
    return {
        *(a + b[1:] for a, b in cuts),
        *(a + b[1::-1] + b[2:] for a, b in cuts),
        *(a + letter + b[skip:] for a, b in cuts for letter in "ab" for skip in (0, 1)),
    } - {word}


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.text("ab", min_size=5, max_size=7))
def test_near_words_are_those_that_one_slip_gives(typed):
    assert set(EVERY_WORD.near(typed)) == slips(typed)


EVERY_WORD = Typos(
    {f"{n:0{size}b}".translate({48: "a", 49: "b"}) for size in range(4, 9) for n in range(2**size)}
)
