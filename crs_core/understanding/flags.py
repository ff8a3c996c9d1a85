"""Yes/no columns, which people name by their header and never by their cells. English only."""

import re
from collections.abc import Iterator

from crs_core.data.records import NO, YES, Catalog
from crs_core.understanding.attributes import label
from crs_core.understanding.bounds import Bounds, Found
from crs_core.understanding.wishes import Wish

# These answer a question, even where a column has them among other values.
ANSWERS = ("yes", "no")
# These are read with the header, so that "nothing that isn't vegan" denies it twice.
_DENIAL = "non?[- ]|(?<=thing )(?:that|which)(?: isn['’]?t|(?: is|['’]?s) not) "


class Flags:
    """Until it is `spelt`, a wish is a range: yes is 1 and up, and no is the rest.

    So each column's wish stands by itself, and refusing one answer asks for the other.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._wordings = {name: _wording(name) for name in catalog.flags}
        self._cells = {
            name: {v.casefold() for item in catalog.items for v in item.attributes[name]}
            for name in catalog.flags
        }

    def find(self, text: str) -> list[Found]:
        """The longest first, since one header may be part of another."""
        return sorted(self._found(text), key=lambda found: found[0] - found[1])

    def spelt(self, wish: Wish) -> Wish:
        """With the column's own cells. Where it leaves one answer blank, the other is refused."""
        if not wish.bounds or not (cells := self._cells.get(wish.bounds.attribute)):
            return wish
        own = cells.intersection(YES if wish.bounds.low > 0 else NO)
        return Wish(wish.attributes, bool(own), tuple(sorted(own or cells)), message=wish.message)

    def _found(self, text: str) -> Iterator[Found]:
        for name, wording in self._wordings.items():
            yes = Bounds(name, low=1)
            for found in wording.finditer(text):
                yield *found.span(), yes.opposite() if found["non"] or found["free"] else yes


def _wording(name: str) -> re.Pattern[str]:
    words = re.findall(r"\w+", re.sub("^(?:is|has) ", "", label(name)))
    forms, denial = ["[- ]?".join(words) or re.escape(name)], _DENIAL
    forms.append(forms[0].removesuffix("s") + "(?=-free)")
    if len(words) == 2 and words[0] == "in":
        denial += f"|out[- ]of[- ](?={words[1]})"
        forms.append(f"(?<=out[- ]of[- ]){words[1]}")
    elif len(words) == 2:
        forms.append(f"{words[1]} (?:for|to) {words[0]}s?")
    return re.compile(rf"\b(?P<non>{denial})?(?:{'|'.join(forms)})(?P<free>-free)?\b", re.I)
