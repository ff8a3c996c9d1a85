"""What people make of a catalogue's values: blends, initials, short forms and misspellings.

Values are folded. A mapping has the commonest first, with their numbers of items.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import permutations

from crs_core.understanding.attributes import ITEMS_PER_CATEGORY

MOST_BLENDED = 20
# In letters: "rom" of "romcom", and "dram" or "medy" of "dramedy".
CLIPPED, SHORTEST_HALF = 3, 4
# "High" and "dark" mean too much else to stand for a category that they begin.
SHORTEST_MODIFIER = 6
# A word stands for a value that has this many items, and this share of all that bear the word.
KNOWN_ITEMS, KNOWN_SHARE = 3, 0.7
# A misspelt name is this like the whole, and this like each of its ends.
LIKE_WHOLE, LIKE_END = 0.84, 0.6
# So at most this share of its letters can be absent from what is typed.
MOST_ABSENT = 1 - LIKE_WHOLE / (2 - LIKE_WHOLE)
# This bounds the work for each word of a message.
MOST_WITH_INITIALS = 40
SHORTEST_CLIPPED = 9
LONGEST_PARTICLE = 3

_ADJECTIVES = [
    ("ion", "ed"),
    ("nce", "ntic"),
    ("y", "ic"),
    ("y", "ical"),
    ("ia", "ian"),
    ("an", "anese"),
    ("na", "nese"),
    ("ma", "matic"),
    ("our", "or"),
    ("our", "orous"),
    ("nse", "nseful"),
]


def adjectives(noun: str) -> list[str]:
    return [noun.removesuffix(end) + new for end, new in _ADJECTIVES if noun.endswith(end)]


def misspellings(noun: str) -> Iterator[str]:
    """Of the noun, its plural and its adjectives."""
    plurals = [noun + "s", noun[:-1] + "ies"] if noun.endswith("y") else [noun + "s"]
    for form in (noun, *plurals, *adjectives(noun)):
        yield from _slips(form)


def _slips(word: str) -> Iterator[str]:
    """With an inner letter dropped, doubled or swapped with the next, or an inner vowel changed."""
    for n in range(1, len(word) - 1):
        head, letter, rest = word[:n], word[n], word[n + 1 :]
        yield from (head + rest, head + 2 * letter + rest, head + rest[0] + letter + rest[1:])
        if letter in "aeiouy" and n > 1:
            yield from (head + vowel + rest for vowel in "aeiou")
        # These two sound alike wherever they stand.
        if letter in "iy":
            yield head + ("y" if letter == "i" else "i") + rest


def surnames(name: str) -> list[str]:
    """The last word, and the last two if the first of them is a particle: "de niro", "deniro"."""
    *given, particle, last = name.split()
    if given and len(particle) <= LONGEST_PARTICLE and (len(particle) > 1 or particle in "od"):
        return [last, f"{particle} {last}", particle + last]
    return [last]


def clippings(categories: Mapping[str, int]) -> dict[str, str]:
    """The starts of long words, such as "bio" and "docu". The commonest category has each."""
    return {
        spelt[:size]: spelt
        for spelt, count in reversed(list(categories.items()))
        if count >= ITEMS_PER_CATEGORY and len(spelt) >= SHORTEST_CLIPPED and spelt.isalpha()
        for size in (CLIPPED, SHORTEST_HALF)
    }


def blends(categories: Mapping[str, int]) -> dict[str, tuple[str, str]]:
    """The two categories in "romcom", in "rom com" and in "dramedy"."""
    common = [c for c, n in categories.items() if n >= ITEMS_PER_CATEGORY and c.isalpha()]
    found: dict[str, tuple[str, str]] = {}
    for a, b in permutations([c for c in common if len(c) > SHORTEST_HALF][:MOST_BLENDED], 2):
        forms = [a[:CLIPPED] + gap + b[:CLIPPED] + end for gap in ("", " ") for end in ("", "s")]
        forms += [
            a[:i] + b[j + 1 :]
            for i in range(SHORTEST_HALF, len(a))
            for j in range(1, len(b) - SHORTEST_HALF + 1)
            if a[i - 1] == b[j]
        ]
        found |= {form: (a, b) for form in forms if form not in categories}
    return found


def initials(categories: Mapping[str, int], breadth: Callable[[str], int]) -> dict[str, str]:
    """Such as "ya". Of categories that share them, the one of most `breadth` has them."""
    found = {}
    for spelt in sorted((c for c, n in categories.items() if n >= ITEMS_PER_CATEGORY), key=breadth):
        words = spelt.split()
        # Nobody shortens "adventure fiction", where "adventure" will do.
        if len(words) == 2 and categories.get(words[0], 0) < ITEMS_PER_CATEGORY:
            found[words[0][0] + words[1][0]] = spelt
    return found


def modifiers(categories: Mapping[str, int]) -> dict[str, str]:
    """The words that say enough alone: "gothic" for "gothic fiction", or "childrens"."""
    bearers = Counter[str]()
    for spelt, count in categories.items():
        bearers.update(dict.fromkeys(spelt.split()[:1], count))
    found = {}
    for spelt, count in categories.items():
        first, *rest = spelt.split() or [""]
        if rest and count >= max(KNOWN_ITEMS, KNOWN_SHARE * bearers[first]):
            if len(rest) == 2 and rest[0] == "s":
                found[first + "s"] = spelt
            elif len(first) >= SHORTEST_MODIFIER and " ".join(rest) in categories:
                found[first] = spelt
    return found


class Misspelt:
    """Finds a value of several words by its initials, and then by its likeness."""

    def __init__(self, values: Mapping[str, int]) -> None:
        self._by_initials: defaultdict[str, list[tuple[str, bytes]]] = defaultdict(list)
        for spelt, count in values.items():
            first, *rest = spelt.split() or [""]
            if rest and count >= KNOWN_ITEMS:
                for key in {first[0] + rest[0][0], first[0] + rest[-1][0]}:
                    if len(self._by_initials[key]) < MOST_WITH_INITIALS:
                        self._by_initials[key].append((spelt, _letters(first, *rest)))

    def __call__(self, words: Sequence[str]) -> tuple[int, str] | None:
        """The value that the first two or three words spell, and how many of them do."""
        typed = _letters(*words)
        scored = [
            (likeness, size, spelt)
            for spelt, letters in self._by_initials.get(words[0][0] + words[1][0], ())
            if len(letters.translate(None, typed)) <= MOST_ABSENT * len(letters)
            for size in range(2, len(words) + 1)
            if (likeness := _alike("".join(words[:size]), spelt.replace(" ", ""), LIKE_WHOLE))
            if _alike(words[0], spelt.split()[0], LIKE_END)
            if _alike(words[size - 1], spelt.split()[-1], LIKE_END)
        ]
        return max(scored)[1:] if scored else None


def _letters(*words: str) -> bytes:
    """A byte a letter, since bytes are the quickest to compare."""
    return "".join(words).encode("ascii", "replace")


def _alike(typed: str, spelt: str, least: float) -> float:
    """Their likeness, or 0 if it is under `least`."""
    if typed == spelt:
        return 1
    a, b = _letters(typed), _letters(spelt)
    shared = min(len(a) - len(a.translate(None, b)), len(b) - len(b.translate(None, a)))
    if 2 * shared < least * (len(a) + len(b)):
        return 0
    likeness = SequenceMatcher(None, typed, spelt).ratio()
    return likeness if likeness >= least else 0
