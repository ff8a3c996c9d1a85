"""What chats write as they write titles, though the catalogue has no such item."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from crs_core.data.records import Conversation
from crs_core.understanding.linker import Linker
from crs_core.understanding.words import phrase

_NAME = r"[A-ZÀ-ÞΑ-ΩА-Я][\w'’-]{1,30}+"
_JOINED = r":?(?: (?:of|the|a|in|on|to|for|&)){0,2} "
_SPAN = re.compile(
    r"(?<!\w)(?:[\"“](?P<quoted>[^\W\d_a-z][^\"“”\n]{1,60}?)[.,!?]?[\"”]"
    rf"|(?P<before>[a-z]++) (?P<name>{_NAME}(?:{_JOINED}{_NAME}){{0,7}}(?: \d\b)?)"
    r"(?P<year> ?\(\d{4}\))?)"
)
# A word leads to titles if this share of the names after it are the catalogue's.
_LEADING = 0.5
_FEWEST_CHATS = 2
_MOST_CHECKED = 500


def unlinked_titles(chats: Iterable[Conversation], linker: Linker, most: int) -> Counter[str]:
    """The commonest, each with its number of conversations.

    A name is like a title if it is quoted or dated, or follows a word that titles follow here.
    """
    resolve = cache(linker.resolve)
    titles, names = Counter[str](), Counter[str]()
    uses: defaultdict[str, list[tuple[int, str, str]]] = defaultdict(list)
    for number, chat in enumerate(chats):
        for message in chat.messages:
            for name, before in _spans(message.content):
                names[before] += 1
                if resolve(name):
                    titles[before] += 1
                else:
                    uses[name].append((number, before, message.content))
    leading = {"", *(word for word, count in titles.items() if count >= _LEADING * names[word])}
    counts = Counter[str]()
    for name, used in uses.items():
        led = [number for number, before, _ in used if before in leading]
        if 2 * len(led) > len(used) and len(set(led)) >= _FEWEST_CHATS:
            counts[name] = len({number for number, _, _ in used})
    ranked = counts.most_common(_MOST_CHECKED)
    unlinked = ((name, n) for name, n in ranked if not _linked(name, uses[name][0][2], linker))
    return Counter(dict(islice(unlinked, most)))


def _spans(text: str) -> Iterator[tuple[str, str]]:
    """Each name with the word before it, which is empty where quotes or a year mark it."""
    for found in _SPAN.finditer(text):
        if found["quoted"]:
            yield found["quoted"], ""
        elif not found["name"].startswith(("I'", "I’")):
            yield found["name"] + (found["year"] or ""), "" if found["year"] else found["before"]


def _linked(name: str, text: str, linker: Linker) -> bool:
    """Whether, as a short form, a value or a part of a title, most of it is linked after all."""
    start = text.index(name)
    covered = sum(
        max(0, min(start + len(name), mention.end or 0) - max(start, mention.start or 0))
        for mention in linker.link(text)
    )
    return 4 * covered > 3 * len(phrase(name))
