"""Words that are no catalogue value, with a stand-in model that has known tastes."""

import pytest
import torch

import crs_core
from crs_core.click.recommender.stored import StoredRecommender
from crs_core.data.records import Catalog, Item, Message
from crs_core.inference.meanings import Meanings
from crs_core.inference.probes import Probes
from crs_core.understanding.aversions import standing_aversions

ROWS = torch.arange(160.0)


class Model:
    """The first 80 items are horror, and zombies are at their far end."""

    def predict(self, conversations):
        text = conversations[0][0].text
        peak = 0 if "scary" in text or "horror" in text else 60 if "zombies" in text else None
        return (ROWS % 80 / 100 if peak is None else -(ROWS - peak).abs())[None], None


class Encoder:
    """Its axes are fear, laughter, the undead, being an item, and everything else."""

    item_vectors = torch.tensor([[1.0, 0, 1, 3, 0]] * 10 + [[0.0, 1, 0, 3, 0]] * 10)
    WORDS = (
        ("horror", [1, 0, 0, 0, 0]),
        ("scary", [1, 0, 0, 0, 0.2]),
        ("comedy", [0, 1, 0, 0, 0]),
        ("zombies", [0.6, 0, 1, 0, 0.5]),
        ("shocker", [1, 0, 0, 1, 0]),
    )

    def vectors(self, texts):
        known = dict(self.WORDS)
        rows = [known.get(text.split(": ")[-1], [0, 0, 0, 0, 1]) for text in texts]
        return torch.tensor(rows, dtype=torch.float)

    def is_rare(self, word):
        return False


def test_a_word_means_the_category_that_it_is_near_unless_it_fits_every_item():
    kinds = ("horror" if n < 10 else "comedy" for n in range(20))
    items = (Item(str(n), "A", attributes={"kind": (kind,)}) for n, kind in enumerate(kinds))
    meanings = Meanings(Encoder(), Catalog(tuple(items), ("kind",)), {"kind"})
    found = meanings(
        [Message("user", "a shocker, something blue, nothing scary, no zombies")], [[]]
    )
    assert {words: (each.value, each.same) for words, each in found.items()} == {
        "scary": ("horror", True),
        "zombies": ("horror", False),
    }


@pytest.mark.parametrize(
    ("texts", "topics"),
    [
        (["No zombies please"], ["zombies"]),
        (["i can't stand scary stuff, and no clue what else"], ["scary"]),
        (["no zombies", "ok", "again, no zombies!"], ["zombies", "zombies"]),
        (["no zombies", "ok", "actually a zombie is fine"], []),
        (["hello", "no zombies?"], []),
        (["I don't hate zombies"], []),
        (["why not zombies"], []),
    ],
)
def test_a_refused_kind_stands_until_it_is_raised_again(texts, topics):
    messages = [Message(("user", "assistant")[n % 2], text) for n, text in enumerate(texts)]
    found = standing_aversions(messages, [[] for _ in texts], Probes(Model()).is_a_kind)
    assert [each.topic for own in found for each in own] == topics


def test_a_refused_word_repels_what_it_would_attract(recommender_bundle, monkeypatch):
    def predict(self, conversations):
        scores = torch.zeros(len(conversations), 12)
        scores[:, 5] = torch.tensor([9.0 * ("shiny" in turns[0].text) for turns in conversations])
        return scores, torch.zeros(len(conversations), 3)

    monkeypatch.setattr(StoredRecommender, "predict", predict)
    recommend = crs_core.load(recommender_bundle).recommend
    assert recommend("a shiny one", k=12).items[0].id == "005"
    *others, last = recommend("nothing shiny", k=12).items
    assert last.id == "005" and last.score < others[-1].score / 5
