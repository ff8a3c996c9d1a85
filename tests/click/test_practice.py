import re
from collections import defaultdict

from crs_core.click.stages import ContrastiveStage
from crs_core.data.records import Catalog, Item
from crs_core.practice.requests import practice_requests
from crs_core.recipes import load_recipe


def test_every_suggested_item_fits_its_request():
    items = [
        Item(
            str(n),
            f"Title{n}",
            description=" ".join(f"word{n}x{k}" for k in range(n % 3 * 9)),
            attributes={"tint": (f"Tint{n % 2}",), "size": (f"Size{n % 5}",) * (n % 4 > 0)},
        )
        for n in range(40)
    ]
    catalog, suggested = Catalog(tuple(items), ("tint", "size")), defaultdict(set)
    for found in practice_requests(catalog, 200, seed=0):
        item = catalog[found.item]
        words = re.findall(r"\w+", found.request.casefold())
        asked = {word for word in words if any(map(str.isdigit, word))}
        assert asked and asked <= {*item.values, *item.description.split(), item.title.lower()}
        suggested[found.request].add(item.id)
    assert min(sizes := list(map(len, suggested.values()))) == 1 and max(sizes) >= 8


def test_an_item_with_nothing_to_ask_by_makes_no_requests():
    assert not list(practice_requests(Catalog((Item("1", "Up"),)), 5, seed=0))


def test_practice_joins_the_training_requests_and_never_validation(dataset):
    (train, valid), (more, same) = (
        ContrastiveStage.examples(load_recipe("smoke", [f"contrastive.practice={n}"]), dataset)
        for n in (0, 2)
    )
    assert more[: len(train)] == train and len(more) > len(train) and same == valid
