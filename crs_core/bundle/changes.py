"""How a new catalogue differs from a bundle's."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from crs_core.data.records import Catalog, Item
from crs_core.data.report import printable, quote
from crs_core.errors import UserError

MOST_REMOVED = 0.2
MOST_LISTED = 10


@dataclass(frozen=True)
class Changes:
    before: Catalog
    now: Catalog
    added: list[Item]
    removed: list[Item]
    changed: dict[str, list[str]]
    """For each id, the columns that differ."""

    @classmethod
    def between(cls, before: Catalog, now: Catalog) -> Self:
        kept = ((_cells(before[i.id]), _cells(i), i.id) for i in now.items if i.id in before)
        changed = {
            key: [c for c in new if old[c] != new[c]] for old, new, key in kept if old != new
        }
        added = [item for item in now.items if item.id not in before]
        removed = [item for item in before.items if item.id not in now]
        return cls(before, now, added, removed, changed)

    def check_losses(self) -> None:
        """Refuses what looks like a partial or broken export."""
        for problem in self._problems():
            raise UserError(f"{problem} If that is meant, pass --allow-removals.")

    def _problems(self) -> Iterator[str]:
        before, now, most = self.before, self.now, MOST_REMOVED * len(self.before)
        ids = {item.name: item.id for item in before.items}
        renamed = [
            item for item in now.items if item.id not in before or before[item.id].name != item.name
        ]
        if len(moved := [item for item in renamed if item.name in ids]) > most:
            yield (
                f"{len(moved):,} items have another id than before: {quote(moved[0].name)} had "
                f"{quote(ids[moved[0].name])}, and has {quote(moved[0].id)}. What was learnt goes "
                "by id, so export the same ids."
            )
        if len(self.removed) > most:
            yield (
                f"This would remove {len(self.removed):,} of the {len(before):,} items. --catalog "
                "takes the whole catalogue."
            )
        kept = [item for item in now.items if item.id in before]
        had, has = _filled(before[item.id] for item in kept), _filled(kept)
        for column in (column for column in had if 2 * has[column] < had[column]):
            yield (
                f"{had[column]:,} items had a {quote(column)}, and {has[column]:,} of them still "
                f"do. If its header has changed, pass --column {column}=HEADER."
            )
        for name in (name for name in now.unranged if name not in before.unranged and had[name]):
            yield (
                f"The {name} {quote(now.unranged[name])} is not one clear number, so no range "
                "could filter by it any more."
            )

    def __str__(self) -> str:
        columns = Counter(column for each in self.changed.values() for column in each)
        counts = ", ".join(f"{column} {count:,}" for column, count in columns.most_common())
        # Figures such as sales change every week, and would crowd out the rest.
        notable = sorted(self.changed, key=lambda key: min(columns[c] for c in self.changed[key]))
        changed = [f"{_shown(self.now[key])}: {', '.join(self.changed[key])}" for key in notable]
        lines = [
            f"Items: {len(self.before):,} before, {len(self.now):,} now",
            *_listed(f"Added: {len(self.added):,}", list(map(_shown, self.added))),
            *_listed(f"Changed: {len(changed):,}" + (counts and f" ({counts})"), changed),
            *_listed(f"Removed: {len(self.removed):,}", list(map(_shown, self.removed))),
        ]
        return "\n".join(map(printable, lines))


def _cells(item: Item) -> dict[str, object]:
    return {
        "title": item.title,
        "year": item.year,
        "description": item.description,
        "popularity": item.popularity,
        **item.attributes,
    }


def _filled(items: Iterable[Item]) -> Counter[str]:
    cells = (cell for item in items for cell in _cells(item).items())
    return Counter(column for column, value in cells if value not in (None, "", ()))


def _shown(item: Item) -> str:
    return f"{item.id} {quote(item.name)}"


def _listed(heading: str, lines: Sequence[str]) -> Iterator[str]:
    yield heading
    yield from (f"  {line}" for line in lines[:MOST_LISTED])
    if len(lines) > MOST_LISTED:
        yield f"  and {len(lines) - MOST_LISTED:,} more"
