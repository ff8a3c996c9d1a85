import pickle
import tracemalloc
from types import SimpleNamespace

from crs_core.data.records import Catalog, Item, Message
from crs_core.inference.reading import Reader
from crs_core.understanding import aversions, memory, opinions, stance
from crs_core.understanding.descriptions import Meaning
from crs_core.understanding.linker import Linker, Usage
from crs_core.understanding.memory import by_message, by_word
from crs_core.understanding.wishing import WishReader

TITLES = {"Red Harbour": "horror", "Salt Road": "comedy", "Glass Orchard": "horror"}
CATALOG = Catalog(
    tuple(Item(title[0], title, attributes={"kind": (kind,)}) for title, kind in TITLES.items()),
    ("kind",),
)
CHAT = [
    Message("user", "I hated Red Harbour. Something spooky for Quentin, and no zombies"),
    Message("assistant", "Try Glass Orchard. Or are you after a comedy?"),
    Message("user", "yes"),
    Message("assistant", "Do you like comedy?"),
    Message("user", "yes"),
    Message("user", "I hated Red Harbour. Something spooky for Quentin, and no zombies", ("S",)),
]


def readings(chats):
    probes = SimpleNamespace(is_a_kind=lambda words: True)
    reader = Reader(Linker(CATALOG, Usage()), WishReader(CATALOG), probes)
    for chat in chats:
        for meanings in ({}, {"spooky": Meaning("horror", 1.0, same=True)}):
            yield reader.read(reader.link(chat), meanings)


def test_a_growing_conversation_reads_as_it_does_with_no_memory(monkeypatch):
    chats = [CHAT[:end] for end in range(1, len(CHAT) + 1)]
    remembered = list(readings(chats))
    assert remembered[0].wishes != remembered[1].wishes
    monkeypatch.setattr(memory, "MOST_BYTES", 0)
    monkeypatch.setattr(stance, "read_opinions", opinions.read_opinions.__wrapped__)
    monkeypatch.setattr(aversions, "_aversions", aversions._aversions.__wrapped__)
    assert list(readings(chats)) == remembered


def test_no_words_of_the_user_are_remembered(monkeypatch):
    kept = []

    def dumps(result):
        kept.append(pickle.dumps(result))
        return kept[-1]

    monkeypatch.setattr(memory, "pickle", SimpleNamespace(dumps=dumps, loads=pickle.loads))
    _, reading = readings([[Message("user", f"Hello. {CHAT[0].content}")]])
    assert (reading.disliked, reading.refused) == (["R"], ["zombies"])
    held = b"".join(kept).lower()
    assert b"horror" in held
    assert not [word for word in (b"hated", b"spooky", b"quentin", b"zombies") if word in held]


def test_a_message_is_read_once_and_its_result_cannot_be_spoilt():
    calls = []
    lengths = by_message(lambda text: calls.append(text) or [len(text)])
    lengths("one").clear()
    assert (lengths("one"), lengths("three"), calls) == ([3], [5], ["one", "three"])


def test_memories_stay_within_their_bounds(monkeypatch):
    monkeypatch.setattr(memory, "MOST_BYTES", 40_000)
    monkeypatch.setattr(memory, "MOST_WORDS", 50)
    message, word = by_message(lambda text: [0] * (len(text) % 100)), by_word(len)
    tracemalloc.start()
    for n in range(3_000):
        message("x" * n)
        word(str(n))
        word("x" * n)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 70_000
