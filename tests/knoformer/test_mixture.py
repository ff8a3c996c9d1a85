import json
from collections import Counter
from dataclasses import replace

import pytest

from crs_core.data.dataset import Dataset
from crs_core.data.prepare import prepare
from crs_core.errors import UserError
from crs_core.knoformer.mixture import Mixer
from crs_core.recipes import load_recipe
from tests.pools import chat
from tests.toy import write_files

KINDS = ("practice", "recommendations", "talk", "explained", "knowledge")


def mixed(dataset, **weights):
    settings = [f"knoformer.mixture.{kind}={weights.get(kind, 0)}" for kind in KINDS]
    return Mixer(dataset, load_recipe("smoke", settings)).training()


def test_the_kinds_get_their_shares_and_practice_makes_up_for_a_missing_one(dataset):
    exchanges = mixed(dataset, talk=1, practice=1, explained=2)
    talk = Counter(e.reply in ("Enjoy.", "What do you need?") for e in exchanges)
    assert talk == {True: 20, False: 60}


def test_an_explanation_is_cut_where_its_knowledge_ends(tmp_path):
    reply = "Try the Jade Teapot. It keeps oolong warm overnight. Ada Quill drew it in 1907. Enjoy."
    messages = chat("Tea?", reply, ["It keeps oolong warm overnight.", "Post is free."])
    (tmp_path / "why.jsonl").write_text(json.dumps({"id": "w", "messages": messages}))
    sources = replace(write_files(tmp_path), explanations=[str(tmp_path / "why.jsonl")])
    prepare(sources, tmp_path / "data")
    (exchange,) = mixed(Dataset.open(tmp_path / "data"), explained=1)
    assert exchange.reply == "Try the Jade Teapot (2008). It keeps oolong warm overnight."
    assert "It keeps oolong warm overnight." in [piece.text for piece in exchange.uses]


def test_an_empty_mixture_is_refused(dataset):
    with pytest.raises(UserError, match="a weight above 0"):
        mixed(dataset)
