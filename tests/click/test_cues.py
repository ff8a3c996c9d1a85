import random

import pytest
import torch

from crs_core.click.recommender import company
from crs_core.click.recommender.candidates import EVERY_ITEM
from crs_core.click.recommender.company import Company
from crs_core.click.recommender.dialogues import MAX_TURNS, Dialogue, collate
from crs_core.click.recommender.likeness import Likeness
from crs_core.click.recommender.nodes import NodeIndex
from crs_core.data.records import Catalog, Item
from crs_core.recipes.options import RecommenderOptions
from tests.click.test_recommender import TURNS, build, predict

CUES = RecommenderOptions().cues


def counted(chats, items=8):
    table = Company(items)
    table.count(chats)
    return table


def test_a_chat_is_scored_as_if_it_had_not_been_counted():
    draw = random.Random(0)
    chats = [draw.sample(range(8), draw.randint(2, 5)) for _ in range(12)]
    for n, chat in enumerate(chats):
        named, weights = torch.tensor(chat[:2]), torch.tensor([[0.3, 1.0]])
        own = torch.isin(torch.arange(8), torch.tensor(chat))[None]
        unseen = counted(chats[:n] + chats[n + 1 :])(weights, named, EVERY_ITEM, None)
        torch.testing.assert_close(counted(chats)(weights, named, EVERY_ITEM, own), unseen)


def test_the_commonest_partners_are_kept_and_then_the_rarest(monkeypatch):
    monkeypatch.setattr(company, "MOST_PARTNERS", 2)
    table = counted([[0, 1], [0, 1, 2], [0, 3], [2], []])
    scores = table(torch.ones(1, 1), torch.tensor([0]), EVERY_ITEM, None)[0]
    assert scores.nonzero().flatten().tolist() == [1, 3]


def test_likeness_counts_rare_values_and_words_most():
    rows = [("Red Fox", "a|rare"), ("Red Fox 2", "a|b"), ("The Owl", "a|rare"), ("?", "")]
    rows += [(f"The Thing{n}", "a|b") for n in range(30)]
    items = [
        Item(str(n), title, attributes={"tag": tuple(filter(None, tags.split("|")))})
        for n, (title, tags) in enumerate(rows)
    ]
    likeness, each = Likeness(Catalog(tuple(items), ("tag",))), torch.eye(6).view(6, 2, 3)
    values, titles = likeness(each, torch.tensor([0, 2, 3]), EVERY_ITEM).round(decimals=5).split(3)
    assert values[0, 2] == pytest.approx(1) and 0 < values[0, 1] < 0.5
    assert titles.nonzero().tolist() == [[0, 1]], "and not through The"
    assert values[0, 0] == 0 and not values[2].any()


def test_a_repeated_mention_knows_of_the_other(dataset):
    batch = collate([Dialogue(TURNS, [5])], NodeIndex(dataset.catalog), torch.device("cpu"))
    assert batch.is_repeat[0].tolist() == [0, 0, 0, 0, 0, 1]
    assert batch.repeated_at[0].tolist() == [MAX_TURNS, 3, *[MAX_TURNS] * 4]


@pytest.mark.parametrize("left_out", CUES)
def test_each_cue_can_be_left_out(dataset, left_out):
    def scores(cues):
        stage = build(dataset, f"recommender.cues=[{', '.join(cues)}]")
        stage.preference.cues.company.count([[3, 7], [4, 8]])
        stage.preference.cues.assumed.copy_(torch.arange(12))
        return predict(stage, Dialogue(TURNS, [5]))

    assert not torch.allclose(scores(CUES), scores([cue for cue in CUES if cue != left_out]))
