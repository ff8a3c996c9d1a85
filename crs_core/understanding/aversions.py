"""What a user turns down in words of their own, as in "no zombies". English only."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from crs_core.data.records import Message
from crs_core.understanding.attitudes import REACH
from crs_core.understanding.clauses import plain
from crs_core.understanding.cues import REFUSAL
from crs_core.understanding.descriptions import content_runs
from crs_core.understanding.judgements import NOT
from crs_core.understanding.linker import Mention
from crs_core.understanding.memory import by_message

# Each may cost a pass through the model. The latest count.
MOST_TOPICS = 8

# In words.
LONGEST_TOPIC = 2

_AVERSION = re.compile(
    rf"\b(?:{REFUSAL}|no(?: more)?|nothing(?: with| about)?|not) "
    r"(?:(?:too|very|really|so|super|any|an?|another|those|the|of|for|on) ){0,2}$"
)
# "I don't hate zombies", "why not a western", "if not horror".
_UNDONE = re.compile(rf"\b(?:{NOT}|why|if|or) $")
_SPACED = re.compile(r"\S+")


@dataclass(frozen=True, slots=True)
class Aversion:
    """`start` and `end` take in the words that refuse the `topic`."""

    topic: str
    start: int
    end: int


def standing_aversions(
    messages: Sequence[Message], mentions: Sequence[list[Mention]], is_a_kind: Callable[[str], bool]
) -> list[list[Aversion]]:
    """For each message, those whose topic is a kind of item that the user hasn't since raised."""
    standing: list[list[Aversion]] = [[] for _ in messages]
    said = [(n, message.content) for n, message in enumerate(messages) if message.role == "user"]
    averse = {n: _aversions(text, mentions[n]) for n, text in said}
    if not any(averse.values()):
        return standing
    topics, raised = set[str](), set[str]()
    for n, text in reversed(said):
        found = [Aversion(text[at:end].lower(), start, end) for start, at, end in averse[n]]
        for each in reversed(found):
            if each.topic in topics or len(topics) < MOST_TOPICS:
                topics.add(each.topic)
                if _stem(each.topic.split()[0]) not in raised and is_a_kind(each.topic):
                    standing[n].append(each)
        refused = {_stem(word) for each in found for word in each.topic.split()}
        raised |= set(map(_stem, re.findall(r"[\w-]+", text.lower()))) - refused
    return standing


def _stem(word: str) -> str:
    return word.removesuffix("s")


@by_message
def _aversions(text: str, mentions: Sequence[Mention]) -> list[tuple[int, int, int]]:
    """Those that name no item: where each starts, where its topic does, and where it ends."""
    places = []
    runs = content_runs(text, [m for m in mentions if m.kind == "item"])
    # A run may begin with the cue's own verb: "can't stand zombies".
    for start, end in ((w.start(), run[-1].end()) for run in runs for w in run[-LONGEST_TOPIC:]):
        first = max(start - REACH, 0)
        before = plain(text[first:start])
        found = _AVERSION.search(before)
        if found and not _UNDONE.search(before, 0, found.start()):
            words = list(_SPACED.finditer(text, first, start))[-len(found[0].split()) :]
            # The cue may follow a comma with no space.
            opening = max(words[0].start(), words[0].end() - len(found[0].split()[0]) - 1)
            places.append((opening, start, end))
    return places
