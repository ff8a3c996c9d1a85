"""The numbered sequels of an item, told from titles alone."""

import re
from collections import defaultdict
from collections.abc import Iterable

from crs_core.data.records import Catalog, Item
from crs_core.understanding.spellings import ARTICLES
from crs_core.understanding.words import phrase

# The number ends the title or comes before a subtitle, so "Cloud 9 Diner" is no sequel of "Cloud".
_NUMBERED = re.compile(
    r"(.{1,100}?)[:,]? (?:(?:part|vol\.?|volume|chapter|book) )?"
    r"(?:[2-9]d?|i{2,3}|iv|vi{0,3}|ix|two|three|four|five)(?:$|:| [-–—(])",
    re.IGNORECASE,
)


class Sequels:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._series: defaultdict[str, list[Item]] = defaultdict(list)
        for item in catalog.items:
            if numbered := _NUMBERED.match(item.title):
                self._series[_name(numbered[1])].append(item)

    def of(self, items: Iterable[str]) -> set[str]:
        """Only the first of a series has any: whoever dislikes a sequel may like the others."""
        return {
            sequel.id
            for first in map(self._catalog.__getitem__, items)
            for sequel in self._series.get(_name(first.title), ())
            if first.year is None or sequel.year is None or sequel.year >= first.year
        }


def _name(title: str) -> str:
    article, _, rest = (name := phrase(title) or title).partition(" ")
    return rest if rest and article in ARTICLES else name
