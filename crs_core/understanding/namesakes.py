"""Which item is meant, where several go by the same words."""

from collections.abc import Mapping, Sequence

from crs_core.data.records import Item
from crs_core.understanding.lexicon import Entry
from crs_core.understanding.spellings import Form


def choose(
    entry: Entry,
    popularity: Mapping[str, int],
    written: str,
    year: int | None,
    loose_year: int | None = None,
) -> Item | None:
    """`year` must fit. `loose_year`, which may be about something else, only chooses."""
    for stated in (year,) if year is not None else dict.fromkeys((loose_year, None)):
        titled, alluded = of_year(entry.items, stated), of_year(entry.alluded, stated)
        if entry.form == Form.REWORDED and all(item.title != written for item in titled):
            # "oceans 11" is as much "Ocean's Eleven" as "Ocean's 11".
            titled = of_year([*entry.items, *entry.alluded], stated)
        elif alluded and (told := {item.description for item in titled if item.year is None}):
            # A row with a short title, no year and another's description is that item again.
            titled = [*titled, *(i for i in alluded if i.description and i.description in told)]
        if titled:
            return likeliest(titled, popularity, written)
        if alluded and not (stated and entry.items and alluded[0].year is None):
            return _first_of_series(alluded, popularity)
    return None


def likeliest(candidates: Sequence[Item], popularity: Mapping[str, int], written: str) -> Item:
    """The most mentioned, then the one spelt as written, the most popular, and the first."""
    return max(
        candidates,
        key=lambda item: (popularity.get(item.id, 0), item.title == written, item.popularity or 0),
    )


def of_year(items: Sequence[Item], year: int | None) -> Sequence[Item]:
    """Sources often disagree by one year. Any further off is another work of the same name."""
    if year is None:
        return items
    for allowed in ((year,), (year - 1, year + 1), (None,)):
        if matching := [item for item in items if item.year in allowed]:
            return matching
    return []


def _first_of_series(items: Sequence[Item], popularity: Mapping[str, int]) -> Item:
    """What several titles begin with names the earliest that is well known."""
    most = max(popularity.get(item.id, 0) for item in items)
    known = [item for item in items if 3 * popularity.get(item.id, 0) >= most]
    title = min(known, key=lambda item: (item.year is None, item.year)).title
    return likeliest([item for item in known if item.title == title], popularity, title)
