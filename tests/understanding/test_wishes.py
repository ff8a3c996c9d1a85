import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crs_core.data.records import Catalog, Item, Message
from crs_core.inference.obeying import as_range
from crs_core.understanding.descriptions import Meaning
from crs_core.understanding.linker import Linker, Mention, Usage
from crs_core.understanding.turns import link_messages
from crs_core.understanding.values import Values
from crs_core.understanding.wishes import refused_values
from crs_core.understanding.wishing import WishReader
from crs_core.understanding.wordings import Wordings

BOTH = ["northforge", "quillworks"]
KINDS = ["horror", "comedy", "romance", "dark romance", "sci-fi", "animation", "family", "drama"]
ITEMS = tuple(
    Item(
        str(n),
        f"Opus {chr(65 + n)}{chr(97 + n)}",
        1970 + 2 * n,
        attributes={
            "kind": (KINDS[n % len(KINDS)],),
            "director": ("Ada Vell" if n == 0 else "Cy Tarn" if n < 7 else f"Di Q{n}",),
            "star": ("Ada Vell" if n < 4 else "Bo Marsh" if n < 6 else f"Eli R{n}",),
            "price": (f"${n}.50",),
            "page_count": (str(100 + n),),
        },
    )
    for n in range(24)
)
CATALOG = Catalog(ITEMS, tuple(ITEMS[0].attributes))
LINKER, READER = Linker(CATALOG, Usage()), WishReader(CATALOG)
MEANINGS = {
    "scary": Meaning("horror", 1.3, same=True),
    "funny": Meaning("comedy", 1.0, same=True),
    "love story": Meaning("romance", 0.9, same=True),
    "story": Meaning("drama", 0.6, same=True),
    "hit": Meaning("drama", 0.6, same=False),
    "zombies": Meaning("horror", 0.7, same=False),
}


def read(conversation, meanings=None):
    texts = conversation.split(" | ")
    messages = list(map(Message, ["user", "assistant"] * len(texts), texts))
    return READER.read(messages, link_messages(messages, LINKER), meanings)


def shown(conversation, meanings=None):
    return show(read(conversation, meanings))


def show(wishes):
    def subject(wish):
        bounds = wish.bounds
        return "/".join(wish.values) or f"{bounds.low:g}..{bounds.high:g}".replace("-inf", "")

    return " ".join("-+"[w.wanted] + subject(w).replace("..inf", "..") for w in wishes)


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        (["A kettle, no Northforge"], ["northforge"]),
        (["Anything but Northforge. Quillworks is fine"], ["northforge"]),
        (["I don’t really like Northforge or Quillworks"], BOTH),
        (["I'm not a big fan of Northforge", "and nothing by Quillworks"], BOTH),
        (["no Northforge", "Actually Northforge will do"], []),
        (["No, Northforge please", "No I like Quillworks"], []),
        (["I haven't tried Northforge", "a piano Quillworks made"], []),
    ],
)
def test_refusals(dataset, said, expected):
    messages = [*(Message("user", text) for text in said), Message("assistant", "no Quillworks")]
    wishes = WishReader(dataset.catalog).read(messages, link_messages(messages, dataset.linker))
    assert refused_values(wishes) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("any good comedies?", "+comedy"),
        ("not another comedy", "-comedy"),
        ("no horror, comedy please", "-horror +comedy"),
        ("no horror, drama or comedies please", "-horror -drama -comedy"),
        ("Horror isn't really my thing", "-horror"),
        ("Nothing beats horror", "+horror"),
        ("comedy or drama", "+comedy/drama"),
        ("a horror comedy", "+horror +comedy"),
        ("no horror comedies", "-horror"),
        ("I don't want a comedy with Bo Marsh", "-bo marsh"),
        ("I like comedies but tonight I want a drama", "+drama"),
        ("Horror. No wait, comedy", "+comedy"),
        ("something romantic", "+romance/dark romance"),
        ("romance, but no dark romance", "-dark romance +romance/dark romance"),
        ("animated science fiction", "+animation +sci-fi"),
        ("give me some Tarn", "+cy tarn"),
        ("one by Jo Tarn", ""),
        ("to see with my family", ""),
        ("Opus Aa was a great comedy", ""),
        ("I loved Opus Aa with Ada Vell", ""),
        ("no horror do you have a comedy", "-horror +comedy"),
        ("I've never seen a comedy. Where do I start?", "+comedy"),
        ("Comedies just don't make me laugh", "-comedy"),
        ("Bo Marsh never lets me down", "+bo marsh"),
        ("I've had too much drama", "-drama"),
        ("I usually avoid horror, but I want to try one", "+horror"),
        ("a non-horror one that has Bo Marsh in it", "-horror +bo marsh"),
        ("from this century", "+2000..2099"),
        ("I find dramas depressing", "-drama"),
        ("a depressing drama", "+drama"),
        ("a comedy that is stupid", "+comedy"),
        ("I can't deal with horror", "-horror"),
        ("Horror makes my skin crawl", "-horror"),
        ("Dramas aren't up my street", "-drama"),
        ("Dramas give me the pip", "-drama"),
        ("Dramas are for my aunt", ""),
        ("Dramas are for my aunt. Something different?", "-drama"),
        ("Horror frightens me, so find me one", "+horror"),
        ("Comedies are my happy place", "+comedy"),
        ("comedy never gets old", "+comedy"),
        ("a comedy might be it", "+comedy"),
        ("tonight you couldn't drag me to a drama", "-drama"),
        ("I'd sooner do my taxes than see a comedy", "-comedy"),
        ("My wife loves horror, I don't", "-horror"),
        ("let's give horror a rest", "-horror"),
        ("Can't stand: horror", "-horror"),
        ("I can't sleep so put on a comedy", "+comedy"),
        ("I haven't seen a comedy in ages", "+comedy"),
        ("I enjoy comedy more than drama", "+comedy"),
        ("Is there a comedy that has Bo Marsh in it?", "+comedy +bo marsh"),
        ("Bo Marsh or Ada Vell", "+bo marsh/ada vell"),
        ("Are they comedies?", ""),
        ("I'm nostalgic for the 80s", "+1980..1989"),
        ("Is it a comedy?", ""),
        ("Did Ada Vell direct it?", ""),
        ("from the '90s", "+1990..1999"),
        ("late eighties", "+1985..1989"),
        ("the 80s or 90s", "+1980..1999"),
        ("the 1800s", "+1800..1899"),
        ("after 2010", "+2011.."),
        ("2005 or later", "+2005.."),
        ("after 1990 but before 2000", "+1991..1999"),
        ("between 1985 and 1995", "+1985..1995"),
        ("nothing older than 2015", "+2015.."),
        ("no later than 1979", "+..1979"),
        ("nothing from the 70s", "-1970..1979"),
        ("from the last five years", "+2011.."),
        ("something recent", "+2004.."),
        ("I'm in my 30s, and want one set in the 60s", ""),
        ("I liked Opus Aa from 1970. Order 2001", ""),
        ("under $20", "+..19.99"),
        ("no more than 1,200 pages", "+..1200"),
        ("for kids under 10", ""),
        ("a tarn one", "+cy tarn"),
        ("one with ada vel in it", "+ada vell"),
        ("I have never read any Tarn and would like to", "+cy tarn"),
        ("my mum? she's a big Bo Marsh fan", "+bo marsh"),
        ("a horror, but no horror comedy", "-comedy +horror"),
        ("make sure none of them are dramas", "-drama"),
        ("no old ones", "+1983.."),
        ("any newer comedies?", "+2004.. +comedy"),
        ("for a 7 year old, or an older kid", ""),
        ("something old, like the 70s", "+1970..1979"),
        ("2010 on please", "+2010.."),
        ("1990-95", "+1990..1995"),
        ("my birth year, so 1999", "+1999..1999"),
        ("from this year", "+2016.."),
        ("I was born in 1994 and want one that came out that year", "+1994..1994"),
        ("I grew up in the 80s. Anything from back then?", "+1980..1989"),
        ("from the year I was born, 1987", "+1987..1987"),
        ("a nineteenth-century one", "+1800..1899"),
        ("from the twenty-first century", "+2000..2099"),
        ("something older than 20 years", "+..1996"),
        ("nothing older than 20 years", "+1997.."),
        ("less than five years old", "+2011.."),
        ("for kids under 10 years old", ""),
        ("something tarn directed", "+cy tarn"),
        ("is there a good comedy besides Opus Aa", "+comedy"),
        ("a mix of horror and comedy", "+horror +comedy"),
        ("Bo Marsh's stuff", "+bo marsh"),
        ("Bo Marsh's awful", "-bo marsh"),
        ("I want a comedy Bo Marsh isn't in", "-bo marsh +comedy"),
        ("ok do tarn instead", "+cy tarn"),
        ("1999 was the best year. Give me one from then", "+1999..1999"),
        ("I got to forty without reading any Tarn", ""),
        ("I got to forty without reading any Tarn and want to put that right", "+cy tarn"),
        ("I want to get through tonight without watching any horror", "-horror"),
        ("never seen a tarn, shameful. fix that", "+cy tarn"),
        ("he switches off as soon as there's horror", "-horror"),
        ("nothing but horror all month and I need a break from it", "-horror"),
        ("a comedy. Work is mad and I need a break from it", "+comedy"),
        ("what's a fun animated one to follow Opus Aa", "+animation"),
        ("more from the director of Opus Bb?", "+cy tarn"),
        ("one by the guy who directed Opus Aa", "+ada vell"),
        ("anything with the star of Opus Ee and Opus Ff", "+bo marsh"),
        ("who is the director of Opus Bb?", ""),
        ("I've seen every Cy Tarn. Who else makes a good drama?", "-cy tarn +drama"),
        ("300 pages or fewer", "+..300"),
        ("110 pages or more", "+110.."),
        ("for 4 or more people", ""),
    ],
)
def test_a_message(text, expected):
    assert shown(text) == expected


@pytest.mark.parametrize(
    ("conversation", "expected"),
    [
        ("hi | Anything to avoid? | horror too", "-horror"),
        ("hi | Anything to avoid? | no, but I love horror", "+horror"),
        ("hi | If you don't like that, what do you fancy? | horror", "+horror"),
        ("a comedy | Try Opus Aa | ok enough laughing for one night, time for a drama", "+drama"),
        ("a comedy | Try Opus Aa | less comedy more drama", "-comedy +drama"),
        ("no horror | OK | or drama", "-horror -drama"),
        ("hi | An animated one? | ooh yes lets do that", "+animation"),
        ("hi | Do you like horror? | no i get scared", "-horror"),
        ("hi | Comedy or drama? | the latter", "+drama"),
        ("hi | Comedy or drama? | yes", ""),
        ("a comedy | Is animation okay? | sure", "+comedy"),
        ("a comedy | Any particular kind? | horror", "+comedy +horror"),
        ("a comedy | Any particular kind? | horror instead", "+horror"),
        ("a comedy | OK | one that's also a drama", "+comedy +drama"),
        ("hi | Try Opus Aa | My dad says that it has to have Bo Marsh in it", "+bo marsh"),
        ("a comedy | OK | from the 90s | OK | another", "+comedy +1990..1999"),
        ("a comedy from the 90s | OK | a drama instead", "+1990..1999 +drama"),
        ("a comedy | OK | drama too", "+comedy/drama"),
        ("a comedy | OK | drama too, both together", "+comedy +drama"),
        ("a comedy | OK | could it be horror as well?", "+comedy +horror"),
        ("the 80s | Try Opus Aa | wait i misread it, its the 1990s", "+1990..1999"),
        ("the 80s | OK | not the 80s, the 90s", "-1980..1989 +1990..1999"),
        ("hi | Try Opus Aa | I think tarn directed it", ""),
        ("hi | Try Opus Aa | oh Bo Marsh, nice", ""),
        ("from 1984 | Try Opus Aa | sorry, I meant 1994", "+1994..1994"),
        ("the 80s | Try Opus Aa | oh, it's from the 70s", "+1980..1989"),
        ("comedy or drama | OK | no drama", "+comedy -drama"),
        ("no horror | OK | horror is fine", ""),
        ("no horror | OK | I want horror", "+horror"),
        ("the 80s | OK | make it the 90s", "+1990..1999"),
        ("a comedy from before 1980 or after 2000", "+comedy"),
        ("after 1990 | OK | before 2000", "+1991..1999"),
        ("90s comedy | OK | any year is fine", "+comedy"),
        ("90s comedy | OK | the kind doesn't matter", "+1990..1999"),
        ("a comedy | Try Opus Bb | Oh I love Ada Vell", "+comedy"),
        ("a comedy | Try Opus Bb | I love Ada Vell. Anything else?", "+comedy +ada vell"),
        ("a comedy | Try Opus Bb | too old", "+comedy +1973.."),
        ("a comedy | OK | I also need a drama", "+drama"),
        ("hi | Do you like horror? | No, not at all", "-horror"),
        ("hi | Would you like a comedy? | yes", "+comedy"),
        ("hi | Have you seen any horror? | No", ""),
        ("hi | Anything but horror? | yes", ""),
        ("by Ada Vell | Try Opus Aa | wait no its Bo Marsh that we need this term", "+bo marsh"),
        ("by Cy Tarn | Try Opus Bb | one by someone else", "-cy tarn"),
        ("with Bo Marsh | Try Opus Ee | who else stars in it?", "+bo marsh"),
    ],
)
def test_wishes_are_kept_and_replaced(conversation, expected):
    assert shown(conversation) == expected


def test_a_role_narrows_a_wish_and_a_refusal_covers_every_role():
    texts = ["with Ada Vell", "directed by Ada Vell", "no Ada Vell", "under $5", "over 5 pages"]
    expected = [("star",), ("director",), ("star", "director"), ("price",), ("page_count",)]
    assert [read(text)[0].attributes for text in texts] == expected


def test_a_word_with_a_known_meaning_stands_for_its_value():
    assert shown("nothing too scary", MEANINGS) == "-horror"
    assert shown("nothing too scary") == ""
    assert shown("hi | Try Opus Aa | too scary", MEANINGS) == "-horror"
    assert shown("hi | Try Opus Aa | is it too scary?", MEANINGS) == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("romcoms", "+romance +comedy"),
        ("a rom-com", "+romance +comedy"),
        ("a dramedy", "+drama +comedy"),
        ("no YA", "-young adult"),
        ("see ya", ""),
        ("young adlut", "+young adult"),
        ("a kids book", "+children's literature"),
        ("I have two children", ""),
        ("2010 and up", "+2010.."),
        ("I'm burnt out on drama", "-drama"),
    ],
)
def test_nicknames_come_from_the_catalogue_and_outweigh_a_title_inside_them(text, expected):
    kinds = ["romance", "comedy", "drama", "young adult", "children's literature"] * 10
    items = [Item(str(n), "Opus", 2000, attributes={"kind": (k,)}) for n, k in enumerate(kinds)]
    titles = [Mention("item", "0", *found.span()) for found in re.finditer("2010|burnt", text)]
    catalog = Catalog(tuple(items), ("kind",))
    found = titles + Linker(catalog, Usage()).link(text)
    assert show(WishReader(catalog).read([Message("user", text)], [found])) == expected


def test_a_slip_is_read_unless_the_catalogue_has_it_as_a_word():
    items = [Item(str(n), "Opus", attributes={"kind": ("mystery",)}) for n in range(10)]
    items[0] = replace(items[0], description="a mystry man")
    catalog = Catalog(tuple(items), ("kind",))
    assert list(
        Wordings(catalog, Values(catalog)).find("mysery mysetry mystry mastery mistery")
    ) == [
        (0, 6, "mystery"),
        (7, 14, "mystery"),
        (30, 37, "mystery"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("any documentries", ["documentary"]),
        ("a docu", ["documentary"]),
        ("a doc", []),
        ("one w de lune", ["al de lune"]),
        ("with delune", ["al de lune"]),
    ],
)
def test_plurals_clippings_and_particles(text, expected):
    held = {"kind": ("documentary",), "star": ("Al De Lune",)}
    items = [Item(str(n), "Opus", attributes=held) for n in range(10)]
    items += [
        Item(f"b{n}", "Opus", attributes={"kind": (), "star": (f"Bo Q{n}",)}) for n in range(20)
    ]
    items[0] = replace(items[0], description=" ".join(f"doc w{n}" for n in range(3000)))
    catalog = Catalog(tuple(items), tuple(held))
    found = Wordings(catalog, Values(catalog)).find(text)
    assert list({value for _, _, value in found}) == expected


def shop(descriptions, **columns):
    """Reads a message. Each column has its items' values, with commas between them."""
    rows = zip(*(column.split(",") for column in columns.values()), strict=True)
    held = [{name: (value,) for name, value in zip(columns, row, strict=True)} for row in rows]
    items = (Item(str(n), "Opus", None, descriptions[n], each) for n, each in enumerate(held))
    catalog = Catalog(tuple(items), tuple(columns))
    link, reader = Linker(catalog, Usage()).link, WishReader(catalog)
    return lambda text: show(reader.read([Message("user", text)], [link(text)]))


def test_a_compound_is_no_wish_for_a_category_that_its_items_lack():
    prose = ["A live-action, all-action tale."] * 3 + ["An all-action tale."]
    wished = shop(prose, kind="drama,drama,drama,action")
    assert [wished("live action only"), wished("all action only")] == ["", "+action"]


def test_namesakes_who_work_together_are_named_as_a_team():
    pairs = [("Al Rook", "Bo Rook")] * 3 + [("Al Rook",)] + [("Cy Tarn",), ("Di Tarn",)] * 3
    items = [Item(str(n), "Opus", attributes={"maker": pair}) for n, pair in enumerate(pairs)]
    catalog = Catalog(tuple(items), ("maker",))
    find = Wordings(catalog, Values(catalog)).find
    texts = ["rook brothers, any", "by the Rooks", "tarn brothers"]
    assert [[value for *_, value in find(text)] for text in texts] == [["al rook"], ["al rook"], []]


def test_a_long_surname_needs_no_prose_to_show_that_a_verb_leads_to_it():
    wished = shop([""] * 3, maker="Al Marlowe,Al Marlowe,Al Marlowe")
    assert wished("revisiting marlowe this winter with a blanket") == "+al marlowe"
    assert wished("one that kit marlowe signed") == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Can you recommend a white tea?", "+white"),
        ("Something floral, but no black tea", "-black +floral"),
        ("something from Japan", "+japan"),
        ("a Chinese one", "+china"),
        ("under 6 euros", "+..5.99"),
        ("6 euros or less", "+..6"),
        ("no more than 6 EUR", "+..6"),
        ("up to EUR 6,50", "+..6.5"),
        ("green, $6 max", "+green +..6"),
        ("my budget is 6 quid", "+..6"),
        ("under 6 European ones", ""),
        ("nothing smoky", "-smoky"),
    ],
)
def test_a_value_of_one_item_in_a_tiny_catalogue_is_a_wish(text, expected):
    held = {"kind": "white,black,green", "origin": "China,India,Japan", "price": "5,6,7"}
    assert shop([""] * 3, flavour="sweet,smoky,floral", **held)(text) == expected


def test_only_words_that_no_rule_reads_need_a_meaning():
    texts = ["a spooky one", "something odd?", "something animated, nothing odd, no spooky ones"]
    messages = list(map(Message, ["user", "assistant", "user"], texts))
    assert list(READER.unread(messages, link_messages(messages, LINKER))) == ["spooky", "odd"]


def test_the_history_has_the_wishes_before_each_message():
    messages = list(map(Message, ["user", "assistant", "user"], ["no drama", "OK", "no horror"]))
    history = READER.history(messages, link_messages(messages, LINKER))
    assert list(map(refused_values, history)) == [[], ["drama"], ["drama"], ["drama", "horror"]]


def test_a_flood_of_wishes_is_bounded():
    years = " | OK | ".join(f"not from {year}" for year in range(1900, 2000))
    assert [wish.bounds.low for wish in read(years)] == list(range(1950, 2000))


RANGES = ["before 1980", "after 2000", "1995-1985", "the 90s", "recent", "under $5", "over $9"]
RANGES += [f"under ${'9' * 400}", "between 300 and 100 pages"]
JOINS = ["", "or", "and", "not", "nothing", ". Also", "| OK |"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(JOINS), st.sampled_from(RANGES)), max_size=4))
def test_any_ranges_that_are_wished_for_make_valid_filters(parts):
    for wish in read(" ".join(word for part in parts for word in part)):
        bounds = as_range(wish)
        assert (bounds.min, bounds.max) != (None, None)


@pytest.mark.parametrize(
    ("conversation", "expected"),
    [
        ("a good scary one", "+horror"),
        ("no love story", "-romance/dark romance"),
        ("as long as it isn't scary", "-horror"),
        ("a drama, something scary", "+drama +horror"),
        ("a drama or something funny", "+drama/comedy"),
        ("drama | Try Opus Aa | something funny", "+comedy"),
        ("one with zombies", "+horror"),
        ("a comedy about zombies", "+comedy"),
        ("comedy | Try Opus Aa | one with zombies?", "+comedy"),
        ("no zombies", ""),
        ("tonight, hit me with a comedy", "+comedy"),
        ("I want you to hit me with a comedy", "+comedy"),
        ("funny weather today, so a drama please", "+drama"),
        ("I like a love story with a bit of comedy", "+romance/dark romance +comedy"),
        ("a funny little drama", "+drama +comedy"),
        ("horror, but not too scary", "+horror"),
        ("scary but not horror", "-horror"),
        ("no scary dramas", "-drama"),
        ("hi | Try Opus Aa | that was so funny", ""),
        ("hi | Try Opus Aa | funny!", ""),
        ("I'm a funny guy", ""),
        ("I've seen enough scary ones", "-horror"),
    ],
)
def test_other_words_for_a_category_never_undo_what_is_said_outright(conversation, expected):
    assert shown(conversation, MEANINGS) == expected


@pytest.mark.parametrize(
    ("conversation", "expected"),
    [
        ("hi | Do you like Cy Tarn? | anyone but him", "-cy tarn"),
        ("who made it? | Cy Tarn. | show me more of his work", "+cy tarn"),
        ("who made it? | Cy Tarn. | my son wants something with him", ""),
        ("who is in it? | Cy Tarn and Bo Marsh. | show me more of his work", ""),
        ("my son made me watch Cy Tarn. Any comedy he's not in?", "-cy tarn +comedy"),
        ("I used to dislike Cy Tarn but I'll give him another go", "+cy tarn"),
        ("hi | Try Opus Bb | anything by the same director?", "+cy tarn"),
        ("we all get tired in a drama so thats out", "-drama"),
        ("hi | Anything to avoid? | horror | Anything else? | drama", "-horror -drama"),
        ("no horror | Fine. | drama too", "-horror -drama"),
        ("hi | Do you like horror? | it bores me to tears", "-horror"),
        ("hi | Do you like horror? | I don't mind it", ""),
        ("comedy | Try Opus Bb | one about family please", "+comedy +family"),
        ("hi | Comedy or drama? | not comedy", "-comedy +drama"),
        ("my son won't watch anything that isn't a comedy", "+comedy"),
        ("if it's not a comedy I'm not interested", "+comedy"),
        ("if it's a comedy I'm out", "-comedy"),
        ("from the second half of the 20th century", "+1950..1999"),
    ],
)
def test_a_wish_may_lean_on_what_came_before(conversation, expected):
    assert shown(conversation) == expected
