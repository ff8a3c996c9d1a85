"""Training and inference on a GPU, against the CPU's. These skip without one."""

from dataclasses import replace

import pytest
import torch

import crs_core
from crs_core.bundle.updating import write_update
from crs_core.data.records import Catalog
from crs_core.evaluation.scores import examine_bundle
from crs_core.inference.pipeline import make_query
from crs_core.inference.schema import ChatQuery
from crs_core.recipes import load_recipe
from crs_core.training.stage import Peers
from tests import pools, toy
from tests.exact import EXACT

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

SHAPES = {
    "tuned": [],
    "frozen": ["encoder.tune=false", "recommender.candidates=6"],
    "papers": [*toy.PAPER_SHAPE, *pools.PAPER_SHAPE, "knoformer.beams=3"],
}
BRIEF = toy.every_stage("min_steps=4", "max_steps=4")
REQUESTS = ["zzzz", "I love my Jade Kettle", "I hated the Amber Teapot. Nothing by Northforge."]


class Gpu(Peers):
    device = torch.device("cuda")


def trained(dataset, folder, peers, *settings, emit=lambda event: None):
    """The bundle, and each step's and validation's measures."""
    measures = {}

    def record(event):
        kept = {k: v for k, v in event.metrics.items() if not k.endswith("_per_s")}
        measures.update({(event.stage, event.phase, event.done, k): v for k, v in kept.items()})
        emit(event)

    recipe = load_recipe("smoke", [*BRIEF, *settings])
    return toy.train_here(recipe, dataset, folder, record, peers=peers), measures


def losses(measures):
    kinds = ("contrastive", "items", "types", "reply", "weak")
    return {key: value for key, value in measures.items() if key[-1] in kinds}


def on_both(work):
    on_gpu = work()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch.cuda, "is_available", lambda: False)
        return on_gpu, work()


@pytest.fixture(scope="module", params=SHAPES)
def on_cpu(request, dataset, tmp_path_factory):
    settings = [*EXACT, *SHAPES[request.param], "chat.check=false", "chat.int8=false"]
    return settings, *trained(dataset, tmp_path_factory.mktemp("cpu"), Peers(), *settings)


@pytest.mark.parametrize("recompute", [False, True])
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 1e-3), ("bf16", 5e-2)])
def test_every_stage_has_the_cpus_losses(
    on_cpu, dataset, tmp_path, precision, tolerance, recompute
):
    settings, _, expected = on_cpu
    engine = (f"engine.precision={precision}", f"engine.recompute={recompute}")
    _, measures = trained(dataset, tmp_path, Gpu(), *settings, *engine)
    assert losses(measures) == pytest.approx(losses(expected), rel=tolerance)


def test_a_resumed_run_draws_the_dropout_of_an_unbroken_one(dataset, tmp_path):
    def crash(event):
        if (event.stage, event.phase) == ("knoformer", "saved"):
            raise InterruptedError

    settings = ("generators=knoformer", "knoformer.dropout=0.2", "engine.precision=fp32")
    _, expected = trained(dataset, tmp_path / "whole", Gpu(), *settings)
    with pytest.raises(InterruptedError):
        trained(dataset, tmp_path, Gpu(), *settings, emit=crash)
    _, measures = trained(dataset, tmp_path, Gpu(), *settings)
    last = ("knoformer", "training", 4, "reply")
    assert measures[last] == pytest.approx(expected[last], rel=1e-4)


@pytest.mark.parametrize("generator", ["knoformer", "click"])
def test_answers_are_the_cpus_alone_in_a_batch_and_streamed(on_cpu, generator):
    def answers():
        pipeline = crs_core.load(on_cpu[1])
        fields = {"generator": generator, "knowledge": pools.FACTS[:3]}
        found = [
            *pipeline.chat_all([make_query(ChatQuery, text, **fields) for text in REQUESTS]),
            *(list(pipeline.stream(text, **fields))[-1] for text in REQUESTS),
        ]
        said = [(each.reply, each.knowledge, [item.id for item in each.items]) for each in found]
        return said, [item.score for each in found for item in each.items]

    (said, scores), (expected, expected_scores) = on_both(answers)
    assert said == expected
    assert said[:3] == said[3:]
    assert scores == pytest.approx(expected_scores, rel=1e-3)


def test_evaluation_and_an_update_are_the_cpus(on_cpu, dataset, tmp_path_factory):
    def found():
        pipeline, folder = crs_core.load(on_cpu[1]), tmp_path_factory.mktemp("updated")
        scores = examine_bundle(pipeline, dataset, "test", replies=8).scores
        items = dataset.catalog.items
        added = replace(items[0], id="new", title="Ivory Ladle")
        torch.manual_seed(0)  # The tiny encoder that reads the new item is random.
        write_update(folder, pipeline.bundle, Catalog((*items, added), ("maker",)), {})
        recall = scores["recommendation"]["new"]["recall@1"]
        return (recall, scores["generation"]["f1"]), toy.weights(folder)

    (scores, weights), (expected, expected_weights) = on_both(found)
    assert scores == pytest.approx(expected)
    torch.testing.assert_close(weights, expected_weights, atol=1e-4, rtol=1e-4)
