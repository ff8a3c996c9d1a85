"""Lets a draft out sentence by sentence, each once it is complete and has passed its check."""

import re
from collections.abc import Iterable, Iterator, Sequence

from crs_core.data.facts import ABBREVIATIONS
from crs_core.grounding.checking import Checker
from crs_core.grounding.naming import names as names_item
from crs_core.grounding.plain import plain_sentences
from crs_core.grounding.records import Piece, Situation
from crs_core.grounding.wording import relisted
from crs_core.understanding.closings import GOODBYE
from crs_core.understanding.words import phrase

_MARK = re.compile(r"[.!?…。！？\n]")
# An end is only known once the first character after it has come.
_END = re.compile(
    r"(?:[.!?…]+[\"'”’)\]]*(?=\s)|[。！？]++[”’」』）]*+|(?<=\S)(?=[^\S\n]*\n))(?=\s*(\S))"
)
_ABBREVIATION = re.compile(rf"\b(?:{'|'.join(ABBREVIATIONS)})\.$")

# These belong after an offer, and are dropped before it.
_SIGN_OFF = re.compile(
    r"(?:(?:ok|okay|well|great|good|and|so|then|i|you|really|do) ){0,3}(?:enjoy|hope|have fun|"
    rf"have an? (?:good|great|nice|wonderful)|happy \w+ing|{GOODBYE})\b"
)


class Release:
    """The draft's sentences up to the first that fails, then a plain ending if one is needed.

    With no `checker`, every sentence goes out as it is, and only a `plain` draft gets an ending.
    """

    def __init__(
        self,
        situation: Situation,
        chosen: Sequence[Piece],
        checker: Checker | None,
        plain: bool = False,
    ) -> None:
        self._situation, self.chosen = situation, chosen
        self._check = checker.start(situation, chosen) if checker else None
        items = self._check.items if self._check else list(filter(None, [situation.subject]))
        names = [name for item in items for name in (item.name, item.title)]
        names += [v for item in items for values in item.attributes.values() for v in values]
        self._names, self._read = _marked(names), 0
        self._owed = situation.subject if situation.type == "recommendation" else None
        self.said: list[str] = []
        """To be joined with a space."""
        self.over, self.plain = False, plain

    def more(self, text: str, finished: bool = True) -> list[str]:
        """What may now be said, given the whole draft so far. How it grew makes no difference."""
        before, failed = len(self.said), False
        for sentence, end in _sentences(text, self._read, self._names, finished):
            self._read = end
            if self._check:
                sentence = relisted(sentence, (p.fact for p in self.chosen if p.fact))
                if self._needless(sentence):
                    continue
                if failed := not self._check.passes(sentence):
                    break
            self.said.append(sentence)
        self.over = failed or finished
        if failed or (finished and (self.plain or (self._check and self._wanting()))):
            self.plain = True
            self.said += plain_sentences(self._situation, self.chosen, " ".join(self.said))
        return self.said[before:]

    def _needless(self, sentence: str) -> bool:
        words = phrase(sentence)
        if words in map(phrase, self.said) or not (words or self.said):
            return True
        return bool(_SIGN_OFF.match(words)) and self._owes(" ".join([*self.said, sentence]))

    def _owes(self, text: str) -> bool:
        return self._owed is not None and not names_item(text, self._owed)

    def _wanting(self) -> bool:
        """Whether the reply lacks its item, a fact that was asked for, or any word at all."""
        if not (text := " ".join(self.said)):
            return True
        asked = [piece for piece in self.chosen if "asked" in piece.cues]
        return self._owes(text) or bool(asked and plain_sentences(self._situation, asked, text))


def split_sentences(text: str, names: Iterable[str]) -> list[str]:
    """Never cuts inside one of `names`, after an initial, or before a bracket."""
    return [sentence for sentence, _ in _sentences(text, 0, _marked(names), final=True)]


def _marked(names: Iterable[str]) -> list[str]:
    return [name for name in set(names) if _MARK.search(name)]


def _sentences(text: str, start: int, names: list[str], final: bool) -> Iterator[tuple[str, int]]:
    """Those from `start` that are sure to be complete, each with its end."""
    while (rest := text[start:]).strip():
        if not (end := _first_end(rest, names, final) or (len(rest) if final else 0)):
            return
        start += end
        yield rest[:end].strip(), start


def _first_end(text: str, names: list[str], final: bool) -> int | None:
    """Where the first sentence ends, or None while more text could change that."""
    for found in _END.finditer(text):
        end, following = found.end(), found[1]
        if following == "(" or _ABBREVIATION.search(text, max(0, end - 6), end):
            continue
        # What is left of each name that may have begun before this mark.
        rests = [
            name[cut:]
            for name in names
            for cut in range(1, len(name) + 1)
            if text.endswith(name[:cut], 0, end)
        ]
        # "Airplane! is funny" goes on, and "Try Airplane! It is funny" doesn't.
        if any(text.startswith(rest, end) if rest else following.islower() for rest in rests):
            continue
        if not final and any(rest.startswith(text[end:]) for rest in rests):
            return None
        return end
    return None
