import math
from dataclasses import replace

import numpy as np
import pytest
import torch

import crs_core
from crs_core.data.facts import item_text
from crs_core.data.records import Catalog, Conversation, Item, Message
from crs_core.encoding.text import TextEncoder
from crs_core.evaluation.baselines import baselines, popularity_source
from crs_core.evaluation.bm25 import bm25_scores
from crs_core.evaluation.cosines import cosines, frozen_encoder
from crs_core.evaluation.recommendation import best_rows
from crs_core.evaluation.spreading import here
from crs_core.pretrained import load_pretrained, save_pretrained
from crs_core.recipes import load_recipe
from tests.toy import train_here


def test_bm25_equals_the_formula():
    titles = ["The Red Kettle", "Red red Teapot, Café", "Lantern"]
    catalog = Catalog(tuple(Item(str(n), title) for n, title in enumerate(titles)))
    history = [Message("assistant", "cafe"), Message("user", "the RED"), Message("user", "sofa")]

    def term(holders, count, length):
        rarity = math.log(1 + (3 - holders + 0.5) / (holders + 0.5))
        return rarity * count / (count + 1.2 * (0.25 + 0.75 * length / (7 / 3)))

    (scores,) = bm25_scores(catalog, [history])
    assert scores == pytest.approx([term(2, 1, 2), term(2, 2, 4) + 0.8 * term(1, 1, 4), 0])


def test_bm25_takes_a_catalogue_of_stop_words():
    catalog = Catalog((Item("1", "It"), Item("2", "Us")))
    assert [list(row) for row in bm25_scores(catalog, [[Message("user", "it")]])] == [[0, 0]]


@pytest.mark.parametrize("length", [1, 7, 40, 99])
def test_the_best_rows_are_the_start_of_a_stable_sort(length):
    scores = np.random.default_rng(0).integers(5, size=40).astype(float)
    assert list(best_rows(scores, length)) == list(np.argsort(-scores, kind="stable")[:length])


def test_the_catalogues_popularity_breaks_ties():
    catalog = Catalog(tuple(Item(str(n), "Kettle", popularity=n) for n in range(3)))
    chats = [Conversation("c", (Message("assistant", "", ("0", "gone")),))]
    assert baselines([], catalog)["popularity"]([], 3) == ["2", "1", "0"]
    assert baselines(chats, catalog)["co-occurrence"](["0"], 3) == ["0", "2", "1"]
    bare = Catalog(tuple(replace(item, popularity=None) for item in catalog.items))
    sources = [popularity_source(*pair) for pair in ((chats, bare), ([], catalog), ([], bare))]
    assert sources == ["chats", "catalog", None]


def test_the_encoder_is_the_pretrained_one_whether_stored_or_loaded(dataset, tmp_path):
    model = tmp_path / "model"
    save_pretrained(*load_pretrained("tiny", "encoder", None), model)
    brief = ["recommender.min_steps=1", "recommender.max_steps=1", "recommender.validations=1"]
    settings = [f"encoder.name={model}", "encoder.tune=false", "generators=[]", "pretraining=false"]
    recipe = load_recipe("smoke", [*settings, *brief, "engine.precision=fp32"])
    folder = train_here(recipe, dataset, tmp_path)
    with torch.no_grad():
        # A token is a byte, and one of the 64 marks the start.
        texts = [f"{'o' * 58} Jade", *map(item_text, dataset.catalog.items)]
        vectors = TextEncoder.pretrained(recipe.encoder).eval().encode(texts)
    expected = torch.cosine_similarity(vectors[:1], vectors[1:]).numpy()
    history = [Message("user", "z" * 99 + "o" * 58), Message("assistant", "Jade")]

    tuned, frozen = crs_core.load(folder), crs_core.load(folder, fp32=True)
    exported = crs_core.load(folder)
    tuned.bundle.manifest["recipe"]["encoder"]["tune"] = True
    assert frozen_encoder(tuned).items is None
    model.rename(tmp_path / "gone")
    assert frozen_encoder(frozen).items is not None
    for pipeline, error in ((tuned, 1e-5), (frozen, 1e-5), (exported, 1e-2)):
        (scores,) = cosines(pipeline, [history], here(pipeline))
        assert scores == pytest.approx(expected, abs=error)
