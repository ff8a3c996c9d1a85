"""Whether a reply's sentences stay with what the catalogue, the knowledge and the chat say."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, compress, pairwise

from crs_core.data.facts import item_facts, sentences
from crs_core.data.records import Item
from crs_core.grounding.attribution import Attribution, Statement
from crs_core.grounding.claims import Claim, Parse, Parser
from crs_core.grounding.evidence import Evidence, catalog_evidence, root
from crs_core.grounding.ordinary import GRAMMAR, ORDINARY_STEMS, ordinary
from crs_core.grounding.records import UNSPELT, Piece, Situation
from crs_core.grounding.support import has_value, in_role, names_title, row_of, supports
from crs_core.grounding.wording import fact_sentence
from crs_core.understanding.attributes import attributes_named, stem
from crs_core.understanding.flags import Flags
from crs_core.understanding.linker import Linker
from crs_core.understanding.words import phrase

MOST_UNSUPPORTED_WORDS = 1
SHORTEST_CONTENT_WORD = 5


@dataclass(frozen=True, slots=True)
class _Note:
    """A piece of the request's knowledge, with the items that it names."""

    said: Evidence
    items: tuple[Item, ...]

    def may_be_about(self, item: Item) -> bool:
        return not self.items or any(other.name == item.name for other in self.items)


class Checker:
    """What the checks of one catalogue's replies share."""

    def __init__(self, linker: Linker) -> None:
        self.linker = linker
        self.parser, self.flags = Parser(linker), Flags(linker.catalog)
        self.prices = tuple(n for n, _ in attributes_named("price cost", self.parser.attributes))
        self.dates = tuple(n for n, _ in attributes_named("year date", self.parser.attributes))

    def start(self, situation: Situation, chosen: Sequence[Piece]) -> "Check":
        return Check(self, situation, chosen)

    def linked(self, text: str) -> tuple[Item, ...]:
        mentions = self.linker.link(text) if self.linker.catalog else []
        return tuple(self.linker.catalog[m.key] for m in mentions if m.kind == "item")


class Check:
    """The check of one reply. Give it the sentences in order: it follows what "it" means."""

    def __init__(self, checker: Checker, situation: Situation, chosen: Sequence[Piece]) -> None:
        self._checker = checker
        self._situation = situation
        self._chosen = chosen
        catalog = checker.linker.catalog
        ids = (key for turn in reversed(situation.turns) for key in reversed(turn.items))
        self._discussed = [catalog[key] for key in ids if key in catalog]
        self._spoken_of = situation.subject or next(iter(self._discussed), None)
        self._quoting: _Note | None = None

    @cached_property
    def items(self) -> list[Item]:
        """Those in play: the subject, and what the chosen pieces and the conversation name."""
        items = (
            self._situation.subject,
            *(piece.item for piece in self._chosen),
            *self._discussed,
            *(item for note in self._notes for item in note.items),
        )
        return list({item.id: item for item in items if item}.values())

    def passes(self, sentence: str) -> bool:
        """A sentence that fails changes nothing, so the next one may still be tried."""
        if UNSPELT in sentence:
            return False
        words = phrase(sentence)
        if not words or self._quoted(sentence, words):
            return True
        if self._speaks_of_a_flag(sentence):
            return self._states_a_flag(words)
        parse = self._parse(sentence)
        # "Its star, A, is A's favourite" has only true names, and is how a small model rambles.
        names = [c.key for c in parse.claims if c.key in self._checker.parser.proper_values]
        if len(set(names)) < len(names):
            return False
        attribution = Attribution(parse, self._spoken_of, self._situation.subject)
        statements = attribution.statements() if parse.claims else []
        if parse.attributes:
            predicates = attribution.predicates()
            statements += [s for s in predicates if not ordinary(phrase(s.claim.written))]
        after = attribution.after
        if not all(self._holds(statement, after) for statement in statements):
            return False
        if after and not attribution.personal and self._invents(parse, after):
            return False
        self._spoken_of, self._quoting = after, None
        return True

    def _speaks_of_a_flag(self, sentence: str) -> bool:
        for item in self.items:
            sentence = sentence.replace(item.title, " ")
        return bool(self._checker.flags.find(sentence))

    def _states_a_flag(self, words: str) -> bool:
        """Only in its plain sentence: matching words can't tell a yes from a no."""
        item, flags = self._spoken_of, self._checker.linker.catalog.flags
        facts = [fact for fact in item_facts(item, flags) if fact.flag] if item else []
        return any(words == phrase(fact_sentence(f, it)) for f in facts for it in (item, None))

    @cached_property
    def _notes(self) -> list[_Note]:
        subject = self._situation.subject
        notes = []
        for text in (piece.text for piece in self._chosen if piece.item is None):
            items = self._checker.linked(text)
            if subject and items and subject.name in text:
                items += (subject,)
            notes.append(_Note(Evidence(text), items))
        return notes

    @cached_property
    def _context(self) -> list[Evidence]:
        """The chosen pieces and the conversation, which can't vouch for an item."""
        return [*(Evidence(piece.text) for piece in self._chosen), *reversed(self._turns)]

    @cached_property
    def _turns(self) -> list[Evidence]:
        return [Evidence(turn.text) for turn in self._situation.turns]

    def _parse(self, sentence: str) -> Parse:
        first = [self._spoken_of] if self._spoken_of else []
        items = first + [item for item in self.items if item is not self._spoken_of]
        described = first + [item for item in items[len(first) :] if item.title in sentence]
        quotes = [quote for item in described for quote in _quotes(item.description)]
        return self._checker.parser.parse(sentence, items, quotes)

    def _quoted(self, sentence: str, words: str) -> bool:
        """Whether it is taken word for word from a description or from the request."""
        for item in (self._spoken_of, self._situation.subject):
            if item and item.description and catalog_evidence(item.description).has(words):
                # A few words of a description are only a quotation if they are its sentence.
                whole = map(phrase, sentences(item.description))
                if words.count(" ") > 3 or words in whole:
                    self._spoken_of = item
                    return True
        for note in self._notes:
            # The second half of a note on another item would seem to be about this one.
            if note.said.has(words) and (
                note is self._quoting
                or note.said.padded.startswith(f" {words} ")
                or self._spoken_of is None
                or note.may_be_about(self._spoken_of)
            ):
                named = self._checker.linked(sentence) if note.items else ()
                if named and not (self._spoken_of and self._spoken_of.name == named[0].name):
                    self._spoken_of = named[0]
                self._quoting = note
                return True
        return False

    def _holds(self, statement: Statement, spoken_of: Item | None) -> bool:
        claim = statement.claim
        if claim.kind == "title" and not statement.roles:
            rows = [row_of(item) for item in (*statement.items, spoken_of) if item]
            return any(names_title(text, claim) for text in (*rows, *self._context))
        if statement.items and not statement.denied:
            return all(self._true_of(item, statement) for item in statement.items)
        if statement.denied and any(has_value(item, statement) for item in statement.items):
            return False
        if spoken_of is None:
            return self._in_open_chat(claim)
        return any(supports(text, claim) for text in (row_of(spoken_of), *self._context)) or any(
            claim.key in turn.values for turn in self._situation.turns
        )

    def _true_of(self, item: Item, statement: Statement) -> bool:
        claim = statement.claim
        roles = statement.roles
        if statement.dated and item.year is not None:
            roles = (self._checker.dates,)
        if not roles and claim.money and self._checker.prices:
            # Unless the row itself writes that sum, as a description may for a part.
            roles = (
                () if claim.money + claim.written in row_of(item).text else (self._checker.prices,)
            )
        twins = (p.item for p in self._chosen if p.item and p.item is not item)
        for row in (item, *(twin for twin in twins if twin.name == item.name)):
            if supports(row_of(row), claim) and all(in_role(row, claim, role) for role in roles):
                return True
        return any(
            note.may_be_about(item)
            and supports(note.said, claim)
            and (claim.kind == "number" or all(attributes_named(note.said.text, r) for r in roles))
            for note in self._notes
        )

    def _in_open_chat(self, claim: Claim) -> bool:
        """With no item in play, a name may be inflected, and a category is just a word."""
        texts = self._context
        if any(supports(text, claim) for text in texts):
            return True
        if claim.kind == "number":
            return False
        if claim.kind == "value" and claim.key not in self._checker.parser.proper_values:
            return not claim.written[0].isupper() or claim.start == 0
        words = [word for word in phrase(claim.written).split() if word not in GRAMMAR]
        if not words or not all(any(root(w) in text.roots for text in texts) for w in words):
            return False
        names = [name for text in texts for name in text.full_names]
        firsts, lasts = {first for first, _ in names}, {last for _, last in names}
        return not any(
            a in firsts and b in lasts and not any(text.has_name(f"{a} {b}") for text in texts)
            for a, b in pairwise(words)
        )

    def _invents(self, parse: Parse, spoken_of: Item) -> bool:
        """Whether it has more content words from nowhere than a paraphrase would."""
        words = phrase(parse.masked).split()
        unknown = {stem(w) for w in words if len(w) >= SHORTEST_CONTENT_WORD} - ORDINARY_STEMS
        if len(unknown) <= MOST_UNSUPPORTED_WORDS:
            return False
        items = (spoken_of, *(naming.item for naming in parse.namings))
        # Not the other pieces, nor earlier replies: they hold other items' descriptions.
        said = compress(self._turns, (turn.role == "user" for turn in self._situation.turns))
        for text in chain(map(row_of, items), (note.said for note in self._notes), said):
            unknown -= text.stems
            if len(unknown) <= MOST_UNSUPPORTED_WORDS:
                return False
        return True


@lru_cache(maxsize=4096)
def _quotes(description: str) -> list[str]:
    return [text.rstrip(".!?") for text in sentences(description) if text.count(" ") > 1]
