"""Takes e-mail addresses, phone numbers and long digit strings out of what people wrote."""

import re
import sys
import unicodedata
from dataclasses import replace
from functools import cached_property

from crs_core.data.reading import Request
from crs_core.data.records import Catalog, Conversation, Message
from crs_core.data.report import Section, quote

MASK = "\ufffd"
"""It is no word, so nothing links to it. Generators skip sentences that have it, and the reply
check fails them."""

FEWEST_DIGITS = 7

# Chinese and Japanese run up to an address with no space.
_LETTER = r"[^\W\u3040-\u9fff]"
_LOCAL = rf"(?:{_LETTER}|[.+%'-])"
_ADDRESS = re.compile(
    rf"(?<!{_LETTER})(?<![.+%'-]){_LOCAL}++@(?:(?:{_LETTER}|-)++\.){{1,8}}[A-Za-z]{{2,}}"
)
_YEAR = r"(?:1[5-9]|20)\d\d"
_DASH = r"[-‐‑–－]"
_GAP = rf"(?: ?(?:{_DASH}|/) ?|[. \u202f])"
# A year in brackets belongs to a title, where other digits in brackets are an area code.
_BRACKETED = rf"\((?!{_YEAR}\))\+?\d{{1,5}}\)"
_NUMBER = re.compile(
    rf"(?:{_BRACKETED}{_GAP}?)?\+?\d++(?:(?:{_GAP}?{_BRACKETED}{_GAP}?|{_GAP})\d++)*+"
)
_DIGITS = re.compile(r"\d+")
_MANY_DIGITS = re.compile(rf"\d(?:\D{{0,5}}+\d){{{FEWEST_DIGITS - 1}}}")
_DAY, _MONTH = r"(?:[012]?\d|3[01])", r"(?:0?\d|1[012])"
_DATE_YEAR_OR_PRICE = re.compile(
    rf"(?<![\d.])(?:{_YEAR}([-/.]){_MONTH}\1{_DAY}|{_DAY}([-/.]){_DAY}\2{_YEAR}"
    rf"|{_DAY}/{_DAY}/\d\d|{_MONTH}/{_YEAR}|{_YEAR}|\d{{1,7}}\.\d\d?)(?![\d.])"
)
_ROUND = re.compile(r"[1-9]\d{0,2}0*(?:[. \u202f]\d00)?(?:[. \u202f]000)*")
_RANGE = re.compile(rf"([1-9]\d{{0,5}}(?:0|99)) ?{_DASH} ?([1-9]\d{{0,5}}(?:0|99))")
_SUM = re.compile(rf"[\d. \u202f]{{1,13}}(?:{_DASH} ?[\d. \u202f]{{1,13}})?")
_WITH_YEAR = re.compile(rf"(.+) {_YEAR}")


class Masker:
    """What the catalogue has in a title or a value is public, and stays."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._clean_pieces: set[str] = set()

    def chat(self, chat: Conversation, section: Section) -> Conversation:
        """Help desks name a conversation after its customer, so an id may be masked too."""
        chat_id = chat.id
        if _ADDRESS.search(chat_id) or (chat_id.startswith("+") and _MANY_DIGITS.search(chat_id)):
            chat_id = "masked"
            section.note("Masked, conversation ids", "an e-mail address or a phone number")
        place = f"conversation {quote(chat_id)}"
        messages = tuple(self._message(message, section, place) for message in chat.messages)
        return Conversation(chat_id, messages, chat.split)

    def request(self, row: Request, section: Section) -> Request:
        text, rationale = (self.text(t, section, row.place) for t in (row.text, row.rationale))
        return replace(row, text=text, rationale=rationale)

    def text(self, text: str, section: Section, place: str) -> str:
        """The report gets the `place` and never what stood there."""

        def address(found: re.Match[str]) -> str:
            if found[0].casefold() in self._public:
                return found[0]
            section.note("Masked, e-mail addresses", f"in {place}")
            return MASK

        def number(found: re.Match[str]) -> str:
            if _harmless(found) or self._in_catalog(found[0]):
                return found[0]
            section.note("Masked, phone numbers and long digit strings", f"in {place}")
            return MASK

        if "@" in text:
            text = _ADDRESS.sub(address, text)
        return _NUMBER.sub(number, text) if _MANY_DIGITS.search(text) else text

    def _message(self, message: Message, section: Section, place: str) -> Message:
        content = self.text(message.content, section, place)
        if message.knowledge:
            # Replies learn to copy from it. Pieces that now read the same become one.
            pieces = [self._piece(piece, section, place) for piece in message.knowledge]
            pool = tuple(dict.fromkeys(pieces))
            gold = tuple(dict.fromkeys(pool.index(pieces[n]) for n in message.gold))
            return replace(message, content=content, knowledge=pool, gold=gold)
        return message if content == message.content else replace(message, content=content)

    def _piece(self, piece: str, section: Section, place: str) -> str:
        """Pools repeat heavily, so a piece with nothing to mask is searched once."""
        if piece in self._clean_pieces:
            return piece
        if (masked := self.text(piece, section, place)) == piece:
            self._clean_pieces.add(piece)
        return sys.intern(masked)

    def _in_catalog(self, number: str) -> bool:
        dated = _WITH_YEAR.fullmatch(number)
        return _digits(dated[1] if dated else "") in self._public or _digits(number) in self._public

    @cached_property
    def _public(self) -> set[str]:
        names = "\n".join([*(item.title for item in self._catalog.items), *self._catalog.values])
        addresses = _ADDRESS.findall(names.casefold()) if "@" in names else []
        return {*addresses, *map(_digits, _NUMBER.findall(names))}


def _digits(number: str) -> str:
    return "".join(_DIGITS.findall(number))


def _harmless(found: re.Match[str]) -> bool:
    """Whether it is short, or reads as years, dates, prices, a round number or counting."""
    number, text = found[0], found.string
    if len(_digits(number)) < FEWEST_DIGITS:
        return True
    if number[0] in "+(":
        return False
    beside = text[max(0, found.start() - 2) : found.start()], text[found.end() : found.end() + 2]
    signs = beside[0].rstrip()[-1:] + beside[1].lstrip()[:1]
    if _SUM.fullmatch(number) and "Sc" in map(unicodedata.category, signs):
        return True
    if (ends := _RANGE.fullmatch(number)) and int(ends[1]) < int(ends[2]):
        return True
    if _ROUND.fullmatch(number) and number.endswith("000"):
        return True
    rest, explained = _DATE_YEAR_OR_PRICE.subn(" ", number)
    groups = _DIGITS.findall(rest)
    if any(len(group) > 2 for group in groups):
        return False
    counting = list(map(int, groups)) == list(range(1, len(groups) + 1))
    return counting or (explained > 0 and len(groups) <= 2)
