"""What a practice assistant says: the chosen facts in words, in several styles."""

import random
from collections.abc import Sequence

from crs_core.grounding.reasons import reasons
from crs_core.grounding.records import Exchange, Piece, Situation
from crs_core.grounding.wording import fact_sentence, listed
from crs_core.understanding.attributes import label

# Each offer has its own way to go on. Otherwise decoding would keep the commonest alone.
STYLES = (
    ("You might like {name}.", "It shares its {attribute} with {other}: {value}.", ""),
    ("How about {name}?", "Its {attribute} is {value}, as with {other}.", "The idea: "),
    ("I'd suggest {name}.", "Like {other}, it has {value} as its {attribute}.", ""),
    ("Try {name}.", "It has {value} in common with {other}.", "The gist: "),
    ("My pick is {name}.", "Its {attribute} is {value}, just like {other}.", ""),
    ("Take a look at {name}.", "Its {attribute}, {value}, links it to {other}.", "In brief: "),
    ("{name} could suit you.", "It has the same {attribute} as {other}, {value}.", ""),
)
WISHED = (
    "Since you mentioned {value}, try {name}.",
    "For {value}, I'd go with {name}.",
    "If it's {value} you want, {name} fits.",
)


def recommendation(situation: Situation, draw: random.Random, offer: str = "") -> Exchange:
    """Offers the subject, in the words of `offer` if given, and says why."""
    assert situation.subject is not None
    opening, link, lead = draw.choice(STYLES)
    name, uses, parts = situation.subject.name, list[Piece](), list[str]()
    for piece in reasons(situation):
        assert piece.fact is not None
        attribute, value = piece.fact.attribute, listed(piece.fact.values)
        uses.append(piece)
        twins = [p for p in situation.pool if p.cues >= {"other item", "shared"}]
        if attribute is None:
            parts.append(lead + fact_sentence(piece.fact))
        elif "shared" in piece.cues and twins and (other := twins[0].item):
            uses.append(twins[0])
            parts.append(link.format(attribute=label(attribute), other=other.name, value=value))
        elif "named" in piece.cues and not offer and draw.random() < 0.4:
            offer = draw.choice(WISHED).format(value=value, name=name)
        else:
            parts.append(fact_sentence(piece.fact))
    return Exchange(situation, " ".join([offer or opening.format(name=name), *parts]), tuple(uses))


def answer(situation: Situation, uses: Sequence[Piece]) -> Exchange:
    """Names the item first, so that the next question's "it" is clear."""
    parts = [
        fact_sentence(piece.fact, None if n else piece.item) if piece.fact else piece.text
        for n, piece in enumerate(uses)
    ]
    return Exchange(situation, " ".join(parts), tuple(uses))
