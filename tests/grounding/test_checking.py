import pytest

from crs_core.data.facts import item_facts
from crs_core.data.records import Catalog, Item, Message
from crs_core.grounding.checking import Checker
from crs_core.grounding.records import Piece, Situation
from crs_core.understanding.attributes import attributes_named
from crs_core.understanding.linker import Linker, Usage
from crs_core.understanding.turns import read_turns


def catalog(attributes, *rows):
    def item(key, title, year, description, *cells):
        year = int(year) if year else None
        values = (tuple(filter(None, cell.split("|"))) for cell in cells)
        return Item(key, title, year, description, dict(zip(attributes, values, strict=True)))

    return Catalog(tuple(item(*row.split(";")) for row in rows), attributes)


FILMS = catalog(
    ("genre", "director", "writer", "star"),
    "alien;Alien;1979;A freighter's crew is hunted by aliens.;horror|sci-fi;Ridley Scott;"
    "Dan O'Bannon;Sigourney Weaver|Tom Skerritt",
    "aliens;Aliens;1986;Marines fight a swarm.;action|sci-fi;James Cameron;James Cameron;"
    "Sigourney Weaver",
    "dave;Dave;1993;A double stands in for the President. He quotes Alien and meets Tom Hanks in "
    "2044.;comedy;Ivan Reitman;Gary Ross;Kevin Kline|Sigourney Weaver",
    "big;Big;1988;A boy wakes up grown.;comedy|family;Penny Marshall;Gary Ross;Tom Hanks",
    "twin;Big;1988;A wish comes true.;comedy;Penny Marshall;;Elizabeth Perkins",
    "it;It;2017;A clown haunts a town.;horror;Andy Muschietti;;Bill Skarsgård",
    "up;Up;;A house flies.;family;Pete Docter;;Ed Asner",
    "mia;Mamma Mia! Here We Go Again;2018;A hotel opens.;music;Ol Parker;;Cher|Lily James",
    "cher;Cher;2010;A singer tours.;music;Al Ray;;Cher|Bob Mackie",
    "2012;2012;2009;The world ends.;action;Roland Emmerich;;John Cusack",
    "rocky;The Rocky Horror Picture Show 2;1975;A castle sings.;comedy;Jim Sharman;;Tim Curry",
)
BOOKS = catalog(
    ("author", "page_count", "publisher"),
    "dune;Dune;1965;Houses feud over a desert.;Frank Herbert;412;Chilton Books",
    "hobbit;The Hobbit;1937;A burglar joins thirteen dwarves.;J. R. R. Tolkien;310;Allen & Unwin",
)
GOODS = catalog(
    ("brand", "price", "colour", "material", "size", "watts"),
    "kettle;Swift Kettle;;Boils 1.7 litres.;Northforge;12.5;red;steel;M;2000",
    "lamp;Arc Lamp;;Lights a desk.;Quillworks;$1,200;blue;brass;L;40",
    "mug;Tall Mug;;Holds tea.;Quillworks;12.50;green;clay;S;",
)
EMPTY = Catalog(())


def verdicts(catalog, subject, said, sentences, knowledge=(), chosen=()):
    linker = Linker(catalog, Usage())
    turns = tuple(read_turns([Message("user", said)], linker))
    pieces = [*chosen, *(Piece(text, n) for n, text in enumerate(knowledge))]
    item = catalog[subject] if subject else None
    situation = Situation(turns, tuple(pieces), "recommendation" if item else None, item)
    check = Checker(linker).start(situation, pieces)
    return [check.passes(sentence) for sentence in sentences]


def cases(table):
    """Lines marked + pass and lines marked - fail. Sentences before a | set the scene."""
    lines = [line.strip() for line in table.strip().splitlines()]
    return pytest.mark.parametrize(
        ("sentences", "expected"),
        [
            pytest.param(parts, [True] * (len(parts) - 1) + [line[0] == "+"], id=line)
            for line in lines
            for parts in [line[2:].split(" | ")]
        ],
    )


@cases("""
    + You might like Dave (1993).
    + Oh, OK, I think It's one to Try.
    - You might like Aliens (1986).
    - You might like Dave (1994).
    - You might like Dave (1971).
    - You might like Dave 2.
    - You might like The Silent Harbour.
    + It is a comedy from 1993.
    + It is one of the best comedies of the 90s.
    - It is a comedy from the 80s.
    - It is a horror film.
    - You might like the horror film Dave (1993).
    - Have you seen the horror film Dave (1993)?
    + It is not a horror film.
    - It isn't a comedy.
    + It was directed by Ivan Reitman and stars Kevin Kline and Sigourney Weaver.
    + It is a 1993 comedy directed by Ivan Reitman, starring Kevin Kline.
    + Ivan Reitman directed it, and Gary Ross wrote it.
    + It stars Kevin Kline and Gary Ross wrote it.
    + Reitman's comedy stars kevin kline.
    - Its star, Kevin Kline, stars Kevin Kline.
    - Its star is A double stands in for the President.
    - Its genre is pop culture.
    - Its genre is Dave (1993).
    + Its director is very good.
    - It was directed by Kevin Kline.
    - It was directed by Kline.
    - Kevin Kline directed it.
    - Kevin Kline is the director.
    - It was written and directed by Ivan Reitman.
    - Ivan Reitman directed and wrote it.
    - It stars Kevin Kline and Gary Ross.
    - Gary Ross and Kevin Kline star in it.
    - It stars Tom Hanks.
    - It has john cusack in it.
    - It stars Morgan Blake.
    - Morgan Blake is great in it.
    - Kubrick directed it.
    - Cusack is great.
    - Kevin Weaver is great in it.
    - Will Kline is great in it.
    - It has Ridley Scott behind it.
    + Like Alien (1979), it stars Sigourney Weaver.
    + Like Alien (1979), Dave (1993) stars Sigourney Weaver.
    + Like Alien (1979), it stars Sigourney Weaver, and it is a comedy.
    - Like Alien (1979), it stars Kevin Kline.
    - Like Alien (1979), it stars Tom Skerritt.
    - It is a comedy, just like Alien (1979).
    - It is a horror film like Alien (1979).
    + Unlike Alien (1979), it is a comedy.
    + Alien (1979) and Dave (1993) both star Sigourney Weaver.
    - Alien (1979) and Dave (1993) are comedies.
    + It stars Sigourney Weaver, who was also in Alien (1979).
    - It stars Kevin Kline, who was also in Alien (1979).
    + Alien (1979) is horror, but Dave (1993) is a comedy.
    - Alien (1979) is a comedy, but Dave (1993) is horror.
    + Ridley Scott directed Alien.
    - Alien stars John Cusack.
    + Since you liked Alien (1979), try the comedy Dave (1993).
    + Since you liked Alien (1979), I have one. | It is a comedy.
    + Alien (1979) is a classic. | It was directed by Ridley Scott.
    - Alien (1979) is a classic. | It was directed by Ivan Reitman.
    + Like Alien (1979), it is great. | It was directed by Ivan Reitman.
    + Since you like John Cusack, try Dave (1993).
    - Since you like John Cusack, try it, as he stars with Tim Curry.
    - Since you like Tim Curry, try Dave (1993).
    - Since you like horror, this horror film is for you.
    + Do you like horror?
    + Do you like comedies?
    + As a fan of horror, you may want a change.
    - Here is your horror film.
    - You asked for horror and Dave (1993) is a horror film.
    - Its director, Kevin Kline, is great.
    - Did you know it stars John Cusack?
    + He quotes Alien and meets Tom Hanks in 2044.
    + In Dave (1993), he quotes Alien and meets Tom Hanks in 2044.
    - It came out in 2044.
    + It is about a double who stands in for the President.
    - It follows a retired detective chasing smugglers across frozen mountains.
    + I really think you would enjoy this wonderful, entertaining classic tonight.
""")
def test_a_recommendation(sentences, expected):
    said = "I loved Alien (1979), horror and John Cusack. Alien stars John Cusack."
    assert verdicts(FILMS, "dave", said, sentences) == expected


@pytest.mark.parametrize(
    ("subject", "sentence", "expected"),
    [
        ("it", "You might like It (2017), a horror film with Bill Skarsgard.", True),
        ("dave", "You might like It (2017).", False),
        ("up", "You might like Up, directed by Pete Docter.", True),
        ("up", "You might like Up (2009).", False),
        ("mia", "Mamma Mia! Here We Go Again (2018) stars Cher and Lily James.", True),
        ("mia", "It was directed by Cher.", False),
        ("2012", "Try 2012 (2009).", True),
        ("2012", "Its year is 2012.", False),
        ("rocky", "Try The Rocky Horror Picture Show 2 (1975), a comedy.", True),
        ("rocky", "Its genre is horror.", False),
        ("twin", "Big (1988) stars Elizabeth Perkins.", True),
        ("big", "Big (1988) stars Tom Hanks.", True),
        ("alien", "You might like Aliens.", False),
        ("alien", "Its writer is Dan O'Bannon.", True),
        ("aliens", "It was written and directed by James Cameron.", True),
    ],
)
def test_awkward_titles(subject, sentence, expected):
    assert verdicts(FILMS, subject, "Hello", [sentence]) == [expected]


@cases("""
    + It was directed by James Cameron.
    - It was directed by Ridley Scott.
    + Alien (1979) was directed by Ridley Scott.
""")
def test_with_no_subject_it_is_the_item_last_named(sentences, expected):
    assert verdicts(FILMS, None, "I saw Alien (1979), then Aliens (1986).", sentences) == expected


@cases("""
    + Do you like horror?
    - Do you like tom hanks?
    - Have you seen Alien (1979)?
""")
def test_before_any_item(sentences, expected):
    assert verdicts(FILMS, None, "Hello", sentences) == expected


@cases("""
    + It won 2 Saturn awards.
    - It won 7 awards.
    + Aliens (1986) took 7 awards.
    + Aliens (1986) won 7 awards. | It was shot at Pinewood.
    - It was shot at Pinewood.
    - It was directed by Roger Ebert.
    + Roger Ebert liked it.
""")
def test_the_requests_knowledge(sentences, expected):
    knowledge = [
        "The film got 2 Saturn awards and pleased Roger Ebert.",
        "Aliens (1986) won 7 awards. It was shot at Pinewood.",
    ]
    assert verdicts(FILMS, "dave", "Hello", sentences, knowledge) == expected


def test_a_person_is_not_taken_for_the_item_named_after_them():
    sentences = ["It stars Cher and Bob Mackie.", "Cher (2010) stars Cher and Bob Mackie."]
    assert verdicts(FILMS, "dave", "I liked Cher (2010)", sentences) == [False, True]


def test_a_chosen_fact_puts_its_item_in_play_but_stays_with_it():
    fact = item_facts(FILMS["alien"])[1]
    chosen = [Piece(fact.text, fact.index, FILMS["alien"], fact)]
    sentences = ["It is by Ridley Scott.", "Alien (1979) is by Ridley Scott."]
    assert verdicts(FILMS, "dave", "Hello", sentences, chosen=chosen) == [False, True]


@cases("""
    + The Hobbit (1937) is by J. R. R. Tolkien and has 310 pages.
    + Tolkien's book was published by Allen & Unwin in 1937.
    + A burglar joins 13 dwarves in it.
    - It has 412 pages.
    - It has 1937 pages.
    - It has forty pages.
    - Its author is Frank Tolkien.
    - Its author is Allen & Unwin.
""")
def test_books(sentences, expected):
    assert verdicts(BOOKS, "hobbit", "I liked Dune", sentences) == expected


@cases("""
    + The Swift Kettle costs $12.50.
    + It is priced at 12.5.
    + It is a red steel kettle by Northforge, in size M.
    + Your budget of $30 is enough.
    + The Arc Lamp costs $1200.
    - It costs $12.
    - It costs $30.
    - It costs $2000.
    - It costs $1,200.
    - Its price is 1.7.
    - It is made by Quillworks.
    - It comes in blue.
    - Its colour is steel.
    - Its colour is teal.
    - Its size is L.
""")
def test_priced_goods(sentences, expected):
    assert verdicts(GOODS, "kettle", "I own the Arc Lamp and have $30", sentences) == expected


@cases("""
    + Elvis Presley was an American singer, born in 1935.
    + Apparently Elvis's records thrilled countless screaming teenagers everywhere.
    + Americans loved him in the 1930s.
    + Bananas are great, and so is Italian food.
    + He had 3 Grammys.
    - He was born in 1936.
    - He had five Grammys.
    - He was born in Canada.
    - Elvis Parker was a singer.
    - Shakespeare wrote his songs.
""")
def test_open_chat(sentences, expected):
    knowledge = [
        "Elvis Aaron Presley (born 1935 in America) won three Grammy awards for Tom Parker."
    ]
    assert verdicts(EMPTY, None, "i live in italy", sentences, knowledge) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Who directed it?", [("director", 4)]),
        ("Who wrote it, or has written it?", [("writer", 4), ("writer", 21)]),
        ("Stars? Starring?", [("star", 0), ("star", 7)]),
        ("Start staring directly, and count", []),
        ("priced by its pages", [("price", 0), ("page_count", 14)]),
        ("the page count", [("page_count", 4)]),
        ("sale price and categories", [("salePrice", 0), ("category", 15)]),
        ("what color", [("colour", 5)]),
    ],
)
def test_attributes_named(text, expected):
    names = ["director", "writer", "star", "price", "salePrice", "page_count", "category", "colour"]
    assert attributes_named(text, names) == expected


def test_another_items_description_is_not_said_of_the_subject_though_it_was_chosen():
    fact = item_facts(FILMS["alien"])[-1]
    chosen = [Piece(fact.text, fact.index, FILMS["alien"], fact)]
    drafts = ["Try Big (1988).", fact.text, f"About Alien (1979): {fact.text}"]
    assert verdicts(FILMS, "big", "I liked Alien", drafts, chosen=chosen) == [True, False, True]
