import asyncio
from dataclasses import replace

import pytest
from fastapi import HTTPException

from crs_core.data.records import Catalog, Item
from crs_core.understanding.usage import Usage
from serve_app.page.proposals import proposals
from serve_app.page.starters import Starters
from tests.api.local import LocalModels
from tests.page.visits import with_items


def prompts(pipeline):
    return asyncio.run(Starters(pipeline.bundle, LocalModels(pipeline)).opening()).prompts


def test_proposals_come_from_the_best_known_items_and_skip_flags_and_common_values():
    def item(n):
        values = {
            "shelf": "garden" if n % 3 else "kitchen",
            "seller": "Acme",
            "boxed": "yes" if n % 2 else "true",
            "designer": "Ada Vell" if n > 8 else f"Bo {'XYZWVUTSR'[n]}ang",
            "price": f"${10 + 3 * n}.99",
        }
        return Item(str(n), f"Pot {n}", 1985 + 2 * n, "", {k: (v,) for k, v in values.items()})

    items = tuple(map(item, range(12)))
    kinds = proposals(Catalog(items, tuple(items[0].attributes)), Usage(popularity={"7": 5}))
    assert [kind[0].text for kind in kinds[:5]] == [
        "I loved Pot 7. What do you suggest?",
        "I like garden. What do you have?",
        "Any suggestions for a fan of Ada Vell?",
        "Something under $30, please.",
        "Something from the 1990s, please.",
    ]
    assert [proposal.wanted for proposal in kinds[1]] == ["garden", "kitchen"]


def test_a_starter_that_would_be_misread_is_not_offered(bundle):
    understood = prompts(with_items(bundle, lambda item: item))
    assert len(understood) == 4
    assert understood[0].startswith("I loved ")
    assert "Something from the 2000s, please." in understood
    # Such a title is not linked, or not to the item that was meant.
    misread = prompts(with_items(bundle, lambda item: replace(item, title="?", year=None)))
    assert misread == [understood[1], "What would you recommend?"]


def test_starters_are_made_once_and_again_only_after_a_failure(bundle):
    pipeline = with_items(bundle, lambda item: item)
    models = LocalModels(pipeline)
    starters, rank = Starters(pipeline.bundle, models), models.rank

    async def full(query):
        raise HTTPException(503)

    models.rank = full
    with pytest.raises(HTTPException):
        asyncio.run(starters.opening())
    models.rank = rank
    made = asyncio.run(starters.opening())
    models.rank = full
    assert asyncio.run(starters.opening()) == made
    assert made.prompts
