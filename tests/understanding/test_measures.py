import math

import pytest

from crs_core.data.records import Catalog, Item, Message
from crs_core.grounding.checking import Checker
from crs_core.grounding.plain import plain_sentences
from crs_core.grounding.reasons import reasons
from crs_core.grounding.situations import Situations
from crs_core.understanding.linker import Linker, Usage
from crs_core.understanding.turns import Turn, link_messages
from crs_core.understanding.wishing import WishReader

HEIGHT, WIDTH, WEIGHT, PRICE = COLUMNS = ("Height (cm)", "width_cm", "weight", "RRP")
ROWS = {"Oak Stool": ("45", "30", "4 kg", "£20"), "Ash Bench": ("50", "120", "11 kg", "£85.50")}
CATALOG = Catalog(
    tuple(
        Item(title, title, attributes={name: (v,) for name, v in zip(COLUMNS, row, strict=True)})
        for title, row in ROWS.items()
    ),
    COLUMNS,
)
LINKER, READER = Linker(CATALOG, Usage()), WishReader(CATALOG)
NO = math.inf


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("anything cheaper?", (PRICE, -NO, 85.49)),
        ("Nice, but that's a bit too expensive", (PRICE, -NO, 85.49)),
        ("Do you have a less expensive one?", (PRICE, -NO, 85.49)),
        ("something cheaper than that", (PRICE, -NO, 85.49)),
        ("something smaller", (HEIGHT, -NO, 49.99)),
        ("too short", (HEIGHT, 50.01, NO)),
        ("Lighter, please", (WEIGHT, -NO, 10.99)),
        ("something cheaper than 30", (PRICE, -NO, 29.99)),
        ("anything cheaper, under £10?", (PRICE, -NO, 9.99)),
        ("one under 5kg", (WEIGHT, -NO, 4.99)),
        ("I want one at most 40 cm wide", (WIDTH, -NO, 40)),
        ("I want one taller than 46cm", (HEIGHT, 46.01, NO)),
        ("I want one under 40 cm", None),
        ("I want one under 2 feet tall", None),
        ("I want one for over 5 people", None),
        ("it's not too expensive", None),
        ("I don't want anything bigger", None),
        ("Is it cheaper?", None),
        ("it is for a taller friend", None),
        ("I bought a cheaper one last year", None),
        ("something longer", None),
    ],
)
def test_amounts_by_unit_adjective_or_offer(said, expected):
    texts = ["Hi", "Try the Ash Bench.", said]
    messages = list(map(Message, ["user", "assistant", "user"], texts))
    wishes = READER.read(messages, link_messages(messages, LINKER))
    read = [(w.bounds.attribute, w.bounds.low, w.bounds.high) for w in wishes]
    assert read == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How much is it?", [PRICE]),
        ("What does it cost?", [PRICE]),
        ("How tall is it?", [HEIGHT]),
        ("How heavy is it?", [WEIGHT]),
        ("How long is it?", list(COLUMNS)),
    ],
)
def test_a_question_asks_for_its_own_measure(question, expected):
    turns = [Turn("assistant", "Try the Oak Stool.", ("Oak Stool",)), Turn("user", question)]
    chosen = reasons(Situations(CATALOG)(turns, "chit-chat", None))
    assert [piece.fact.attribute for piece in chosen] == expected


def test_a_headers_unit_follows_the_number_and_passes_the_check():
    turns = [Turn("assistant", "Try the Oak Stool.", ("Oak Stool",)), Turn("user", "How tall?")]
    situation = Situations(CATALOG)(turns, "chit-chat", None)
    [said] = plain_sentences(situation, chosen := reasons(situation))
    assert said == "The height of Oak Stool is 45 cm."
    assert Checker(LINKER).start(situation, chosen).passes(said)
    assert not Checker(LINKER).start(situation, chosen).passes(said.replace("45", "30"))
