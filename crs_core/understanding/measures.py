"""What a catalogue's numeric attributes measure, and the words for it. English only."""

import re
import unicodedata

from crs_core.data.numbers import as_measure, split_unit
from crs_core.data.records import Catalog, Item
from crs_core.understanding.attributes import label
from crs_core.understanding.bounds import Bounds, next_to
from crs_core.understanding.judgements import NOT

_PRICE = "price|cost"
# Words of a header, then the adjectives for a low number and for a high one.
_SCALES = (
    (_PRICE, "cheap(?:er)?|affordable", "expensive|price?y|pricier|costly|dearer"),
    ("length|pages?|duration|run ?time|minutes|hours", "short(?:er)?", "long(?:er)?"),
    ("height", "short(?:er)?", "tall(?:er)?"),
    ("width", "narrow(?:er)?", "wider?"),
    ("weight", "light(?:er)?", "heav(?:y|ier)"),
    ("size|capacity|volume|area|height", "small(?:er)?", "big(?:ger)?|larger?"),
)
_ADJECTIVE = "|".join(words for scale in _SCALES for words in scale[1:])
_DEGREE = r"(?:(?:a (?:bit|little|lot)|way|far|much|even|slightly) )?"
_COMPARED = re.compile(
    rf"(?:^|\b(?:(?:some|any)thing|an?|one|any(?! longer)|but|(?:that|it|one)(?:s| is)) ){_DEGREE}"
    rf"(?:(?P<how>too|less|more) |(?=\w+er\b))(?P<word>{_ADJECTIVE})\b(?! than (?!that|this|it\b))"
)
# After these, a comparison asks for nothing: "I bought a cheaper one for a taller friend".
_ASIDE = re.compile(rf"\b(?:{NOT}|no|nothing|had|bought|found|saw|was|for an?(?! \w+ one))\b")
_ASKED = re.compile(rf"\bhow ({_ADJECTIVE})\b|\bhow much (?:is|are|for)\b|\bcosts?\b")


class Measures:
    def __init__(self, catalog: Catalog) -> None:
        self._headers = {name: label(name).casefold() for name in catalog.measures}
        self._units: dict[str, set[str]] = {}
        for name, header in self._headers.items():
            cell = next((value for item in catalog.items for value in item.attributes[name]), "")
            if any(unicodedata.category(c) == "Sc" for c in cell):
                self._headers[name] += " price"
            # The unit is in the cells, or ends the header: "Height (cm)", "weight_kg".
            unit = split_unit(cell)[1] or header.split()[-1].strip("()[]")
            self._units.setdefault(_singular(unit), set()).add(name)
        self.price = self._named(_PRICE)

    def of_amount(self, amount: str, after: str) -> str | None:
        """By its unit and adjective: "under 30 cm tall", "cheaper than 10". Nothing converts."""
        unit, *rest = re.findall(r"\w+|\S", after.casefold())[:2] or ["."]
        names = self._units.get(_singular(unit), ()) if unit.isalpha() else self._headers
        if found := re.search(rf"\b(?:{_ADJECTIVE})\b", " ".join([amount.casefold(), *rest])):
            scale = self._described(found[0])
            return scale[0] if scale and scale[0] in names else None
        return next(iter(names)) if unit.isalpha() and len(names) == 1 else None

    def asked(self, question: str) -> str | None:
        """The attribute that "How much is it?" or "How tall is it?" asks for."""
        if not (found := _ASKED.search(question)):
            return None
        scale = self._described(found[1] or "expensive")
        return scale[0] if scale else None

    def beyond(self, offer: Item, text: str) -> Bounds | None:
        """What "anything cheaper?" or "too big", made `plain`, asks for in place of an offer."""
        for clause in map(str.strip, re.split("[.,;!?]", text)) if self._headers else ():
            found, aside = _COMPARED.search(clause), _ASIDE.search(clause)
            if not found or (aside and aside.start() < found.end()):
                continue
            if not (scale := self._described(found["word"])):
                continue
            name, direction = scale[0], -scale[1] if found["how"] in ("too", "less") else scale[1]
            if numbers := [n for n in map(as_measure, offer.attributes[name]) if n is not None]:
                limit = next_to(name, min(numbers) if direction < 0 else max(numbers), direction)
                return Bounds(name, high=limit) if direction < 0 else Bounds(name, limit)
        return None

    def _described(self, adjective: str) -> tuple[str, int] | None:
        """The attribute that a word such as "taller" is about, and -1 or 1 for its end."""
        for headers, low, high in _SCALES:
            found = re.fullmatch(f"({low})|{high}", adjective)
            if found and (name := self._named(headers)):
                return name, -1 if found[1] else 1
        return None

    def _named(self, words: str) -> str | None:
        named = (name for name, text in self._headers.items() if re.search(rf"\b(?:{words})", text))
        return next(named, None)


def _singular(unit: str) -> str:
    return unit.removesuffix("s") or unit
