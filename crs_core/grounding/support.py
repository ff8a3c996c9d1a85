"""Whether one text, or one item's row, bears out a claim."""

from crs_core.data.facts import YEAR
from crs_core.data.records import Item
from crs_core.grounding.attribution import Role, Statement
from crs_core.grounding.claims import Claim
from crs_core.grounding.evidence import Evidence, catalog_evidence
from crs_core.understanding.words import phrase


def row_of(item: Item) -> Evidence:
    values = (value for values in item.attributes.values() for value in values)
    return catalog_evidence("\n".join((item.name, *values, item.description)))


def supports(text: Evidence, claim: Claim) -> bool:
    if claim.kind == "number":
        return text.has_number(claim.written)
    words = phrase(claim.written)
    if claim.kind == "value":
        return text.has(words) or text.has(phrase(claim.key))
    return text.has_name(words)


def in_role(item: Item, claim: Claim, role: Role) -> bool:
    values = "\n".join(_values(item, role))
    if claim.kind == "number" and values and not any(map(str.isdigit, values)):
        # "Published 1999" doesn't make 1999 the publisher.
        return True
    return supports(catalog_evidence(values), claim)


def has_value(item: Item, statement: Statement) -> bool:
    if statement.roles:
        return all(
            supports(catalog_evidence("\n".join(_values(item, r))), statement.claim)
            for r in statement.roles
        )
    return statement.claim.key in item.values


def names_title(text: Evidence, claim: Claim) -> bool:
    """A description's "aliens" is no licence to recommend "Aliens"."""
    marked = claim.start > 0 and not claim.written.islower()
    return text.has(phrase(claim.written)) and (not marked or claim.written in text.text)


def _values(item: Item, role: Role) -> list[str]:
    year = [str(item.year)] if YEAR in role and item.year is not None else []
    return [*year, *(value for name in role for value in item.attributes.get(name, ()))]
