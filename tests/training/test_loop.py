import json

import pytest
import torch
from safetensors.torch import load_file

import crs_core
from crs_core.errors import UserError
from crs_core.recipes import load_recipe
from crs_core.recipes.options import Schedule
from crs_core.training.plan import STAGES
from crs_core.training.stage import Peers
from ray_jobs.training.engine import Engine
from ray_jobs.training.loop import lr_factor
from tests.toy import FOLLOWS, PAPER_SHAPE, TITLES, WISHES, every_stage, name, train_here

NO_GENERATOR = "generators=[]"


def checkpoint(folder, stage):
    (file,) = (folder / "checkpoints").glob(f"{stage}-*/weights-*.safetensors")
    return load_file(file)


def copied(stage):
    return {name: value.clone() for name, value in stage.state_dict().items()}


@pytest.mark.parametrize(
    "settings",
    [(), PAPER_SHAPE, ("encoder.tune=false", "engine.precision=bf16")],
    ids=["smoke", "paper", "frozen-bf16"],
)
def test_every_parameter_that_should_train_changes_and_no_other(dataset, tmp_path, settings):
    # Without weight decay, only a gradient can move a parameter.
    brief = [*every_stage("weight_decay=0", "max_steps=3"), "recommender.batch=32"]
    recipe = load_recipe("smoke", [*settings, *brief])
    starts = {}

    def engine(stage):
        starts[stage.name] = copied(stage)
        return Engine(stage)

    train_here(recipe, dataset, tmp_path, engine=engine)
    for kind in STAGES:
        parameters = dict(kind(recipe, dataset, Peers()).named_parameters())
        start, end = starts[kind.name], checkpoint(tmp_path, kind.name)
        frozen = ["generator.encoder."]
        frozen += [] if recipe.encoder.tune else ["request.text.", "preference.request.text."]
        frozen += [] if recipe.click.tune_embeddings else ["generator.decoder.wte."]
        frozen += [] if recipe.encoder.tune else ["model.selector.encoder."]
        frozen += ["model.dialogue.model.model.shared."]
        frozen += ["graph.into_values."] if kind.name == "contrastive" else []
        unchanged = {key for key in parameters if torch.equal(start[key], end[key])}
        assert unchanged == {key for key in parameters if key.startswith(tuple(frozen))}

    handed_over = [
        ("contrastive", "graph.residual", "recommender", "graph.residual"),
        ("contrastive", "request.project.bias", "recommender", "preference.request.project.bias"),
        ("rationales", "generator.slot_vectors", "explainer", "generator.slot_vectors"),
    ]
    if recipe.encoder.tune:
        norm = "model.embeddings.LayerNorm.bias"
        handed_over.append(
            (
                "recommender",
                f"preference.request.text.{norm}",
                "explainer",
                f"generator.encoder.{norm}",
            )
        )
    for earlier, key, later, later_key in handed_over:
        assert torch.equal(checkpoint(tmp_path, earlier)[key], starts[later][later_key])


def test_the_stages_learn_the_planted_patterns(dataset, tmp_path):
    settings = every_stage("lr=0.01", "pretrained_lr=0.005", "batch=16")
    for stage, steps in (("contrastive", 30), ("recommender", 200), ("explainer", 250)):
        settings += [f"{stage}.min_steps={steps}", f"{stage}.max_steps={steps}"]
    settings += ["generators=click", "contrastive.practice=0", "recommender.practice=0"]
    settings += ["explainer.practice=0", "click.facts=false", "recommender.validations=1"]
    events = []
    bundle = train_here(load_recipe("smoke", settings), dataset, tmp_path, events.append)
    aligning = [e.metrics["contrastive"] for e in events if "contrastive" in e.metrics]
    assert aligning[-1] < aligning[0] / 3

    pipeline = crs_core.load(bundle)
    planted = WISHES | {f"I love my {TITLES[liked]}": item for liked, item in FOLLOWS.items()}
    replies = {request: pipeline.chat(request).reply for request in planted}
    assert replies == {request: f"Try {name(item)}." for request, item in planted.items()}
    greeted = pipeline.chat("Hello")
    assert (greeted.type, greeted.reply) == ("question", "What do you need?")


def test_the_best_weights_are_kept_rather_than_the_last(dataset, tmp_path):
    settings = [NO_GENERATOR, "pretraining=false", "recommender.validations=10"]
    settings += ["recommender.practice=0", "engine.precision=fp32"]
    recipe = load_recipe("smoke", [*settings, "recommender.lr=1", "recommender.decay=none"])
    seen, stages = {}, []

    def engine(stage):
        stages.append(stage)
        return Engine(stage)

    def note(event):
        if event.phase == "validation":
            seen[event.done] = (event.metrics["ndcg"], copied(stages[0]))

    bundle = train_here(recipe, dataset, tmp_path, note, engine)
    best = max(reversed(seen), key=lambda step: seen[step][0])
    assert best < 10, "the learning rate should be high enough to make the last step worse"
    scores = json.loads((bundle / "manifest.json").read_text())["scores"]["recommender"]
    assert (scores["step"], scores["ndcg"]) == (best, seen[best][0])
    shipped = load_file(bundle / "recommender" / "graph.safetensors")["residual"]
    assert torch.equal(shipped, seen[best][1]["graph.residual"])


def test_a_nan_loss_stops_the_run_and_keeps_the_last_good_checkpoint(dataset, tmp_path):
    settings = [NO_GENERATOR, "recommender.lr=1e30", "engine.checkpoint_minutes=0"]
    with pytest.raises(UserError, match=r"recommender loss turned NaN.*recommender\.lr"):
        train_here(load_recipe("smoke", settings), dataset, tmp_path)
    assert all(w.isfinite().all() for w in checkpoint(tmp_path, "recommender").values())

    events = []
    train_here(load_recipe("smoke", [NO_GENERATOR]), dataset, tmp_path, events.append)
    assert {event.stage for event in events} == {"recommender"}


def test_the_learning_rate_rises_and_falls():
    factors = [lr_factor(Schedule(warmup=0.25), step, 6) for step in range(6)]
    assert factors == [0.5, 1, 1, 0.75, 0.5, 0.25]
    assert lr_factor(Schedule(), 0, 1) == 1


def test_the_bundle_keeps_the_explainers_shortlist(bundle):
    shortlist = load_file(bundle / "click" / "weights.safetensors")["shortlist"]
    assert 20 < shortlist.sum() < 60, "the toy's replies use a few dozen of the 259 tokens"


def test_whoever_may_read_a_bundles_manifest_may_read_its_weights(bundle):
    modes = {file.stat().st_mode for file in bundle.rglob("*.safetensors")}
    assert modes == {(bundle / "manifest.json").stat().st_mode}
