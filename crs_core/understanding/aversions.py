"""What a user turns down in words of their own, as in "no zombies". English only."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from crs_core.data.records import Message
from crs_core.understanding.linker import Mention

# Each may cost a pass through the model. The latest count.
MOST_TOPICS = 8

_DONT = r"(?:don['’]?t|do not|doesn['’]?t|does not) (?:really )?"
_AGAINST = (
    rf"no(?: more)?|nothing(?: with| about)?|not(?: into| a fan of| big on)?|without|anything but|"
    rf"hates?|dislikes?|{_DONT}(?:like|want|enjoy|care for)|can['’]?t stand|(?:sick|tired) of"
)
_FILLER = r"(?:(?:too|very|really|so|super|any|an?|another|those|the) ){0,2}"
# These begin a remark rather than name a kind of thing: "no thanks", "not that one".
_REMARK = (
    r"i|we|you|he|she|they|it|its|that|this|them|one|at|in|on|to|for|of|as|and|or|but|all|my|me|"
    r"thanks?|yet|sure|much|many|else|way|idea|problem|worries|seen|heard|read|watched|please|pls|"
    r"really|like|good|bad|though|either|tonight|today|have|had|be|been|is|was|are|just|when|how"
)
_WORD = rf"(?!(?:{_REMARK})\b)[^\W\d_][\w-]{{2,24}}(?![\w'’])"
_AVERSION = re.compile(
    rf"\b(?:{_AGAINST}) {_FILLER}({_WORD}(?: {_WORD})?)(?= ?(?:$|[.,!;\n)])| (?:{_REMARK})\b)",
    re.IGNORECASE,
)
# "I don't hate zombies", "why not a western", "if not horror".
_UNDONE = re.compile(r"(?:n['’]?t|\bnot|\bnever|\bwhy|\bif|\bor) $", re.IGNORECASE)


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
    topics, raised = set[str](), set[str]()
    for n, message in reversed(list(enumerate(messages))):
        if message.role != "user":
            continue
        found = list(_aversions(message.content, mentions[n]))
        for each in reversed(found):
            if each.topic in topics or len(topics) < MOST_TOPICS:
                topics.add(each.topic)
                if _stem(each.topic.split()[0]) not in raised and is_a_kind(each.topic):
                    standing[n].append(each)
        refused = {_stem(word) for each in found for word in each.topic.split()}
        raised |= set(map(_stem, re.findall(r"[\w-]+", message.content.lower()))) - refused
    return standing


def _stem(word: str) -> str:
    return word.removesuffix("s")


def _aversions(text: str, mentions: Sequence[Mention]) -> Iterator[Aversion]:
    """Those that name no item."""
    titles = [(m.start, m.end) for m in mentions if m.kind == "item" and m.start is not None]
    for found in _AVERSION.finditer(text):
        start, end = found.span()
        if not _UNDONE.search(text, max(start - 8, 0), start) and not any(
            first < end and start < (last or 0) for first, last in titles
        ):
            yield Aversion(found[1].lower(), start, end)
