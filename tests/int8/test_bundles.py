"""A bundle's exports against its own fp32 weights."""

import subprocess
import sys

import pytest
import torch

import crs_core
from crs_core.int8.encoder import Int8Encoder
from crs_core.int8.session import exports_in
from crs_core.knoformer.exported import Int8Dialogue
from crs_core.knoformer.model import Knoformer
from crs_core.recipes import load_recipe
from tests.toy import every_stage, train_here


def test_the_exports_rank_as_the_weights_do(bundle):
    fast, exact = crs_core.load(bundle), crs_core.load(bundle, fp32=True)
    assert isinstance(fast._ranker._model.encoder, Int8Encoder)
    assert not isinstance(exact._ranker._model.encoder, Int8Encoder)
    own, true = (
        {item.id: item.score for item in each.recommend("I love my Amber Kettle").items}
        for each in (fast, exact)
    )
    assert own != true and own == pytest.approx(true, rel=0.02)


@torch.inference_mode()
def test_the_exported_dialogue_has_the_same_losses(bundle):
    recipe = crs_core.load(bundle).bundle.recipe
    fast, exact = (Knoformer.load(bundle, recipe, int8) for int8 in (True, False))
    assert isinstance(fast.dialogue, Int8Dialogue)
    assert isinstance(fast.selector.encoder, Int8Encoder)
    prompts, replies = [[256, 5, 6, 257], [256, 9, 257]], [[7, 257], [3, 4, 8, 257]]
    own, true = (m.dialogue.losses(m.dialogue.encode(prompts), replies) for m in (fast, exact))
    torch.testing.assert_close(own, true, atol=0, rtol=0.01)


def test_all_but_clicks_generator_is_exported(bundle):
    exported = exports_in(bundle)
    assert [model for model in exported if not exported[model]] == [
        "click/decoder",
        "click/encoder",
    ]


def test_a_recipe_can_do_without(dataset, tmp_path):
    settings = ["chat.int8=false", "generators=knoformer", *every_stage("max_steps=1")]
    folder = train_here(load_recipe("smoke", settings), dataset, tmp_path)
    assert not any(exports_in(folder).values())
    assert crs_core.load(folder).chat("Hello").reply


def test_the_exports_need_no_transformers(bundle):
    program = """
import sys, crs_core
from crs_core.inference.ranking import Ranker
from crs_core.knoformer.loading import load_writer
bundle = crs_core.load(sys.argv[1]).bundle
Ranker(bundle), load_writer(bundle)
assert "onnxruntime" in sys.modules and "transformers" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program, bundle], check=True)
