"""Checkpoints, on plain torch. `tests/commands/test_faults.py` kills real processes."""

import json
import resource

import pytest
import torch

from crs_core.errors import UserError
from crs_core.recipes import load_recipe
from tests.toy import every_stage, train_here, weights

SHORT = [*every_stage("max_steps=5", "validation_size=4"), "engine.checkpoint_minutes=0"]
ONE_STAGE = [*SHORT, "generators=[]", "pretraining=false"]


class Crash(Exception):
    pass


def crash_after(*steps):
    def emit(event):
        if event.phase == "saved" and event.done in steps:
            raise Crash

    return emit


def crashed(dataset, folder, step):
    with pytest.raises(Crash):
        train_here(load_recipe("smoke", ONE_STAGE), dataset, folder, crash_after(step))
    (stage,) = (folder / "checkpoints").glob("recommender-*")
    return stage


@pytest.fixture(scope="module")
def unbroken(dataset, tmp_path_factory):
    recipe = load_recipe("smoke", ONE_STAGE)
    return weights(train_here(recipe, dataset, tmp_path_factory.mktemp("unbroken")))


def resumed_after(dataset, folder, unbroken):
    events = []
    bundle = train_here(load_recipe("smoke", ONE_STAGE), dataset, folder, events.append)
    torch.testing.assert_close(weights(bundle), unbroken, atol=0, rtol=0)
    return next(event.done for event in events if event.phase == "training")


def test_every_stage_resumes_bit_for_bit_with_dropout(dataset, tmp_path):
    recipe = load_recipe("smoke", [*SHORT, "knoformer.dropout=0.1", "click.dropout=0.1"])
    for _ in range(5):
        with pytest.raises(Crash):
            train_here(recipe, dataset, tmp_path / "broken", crash_after(2))
    broken, whole = (train_here(recipe, dataset, tmp_path / name) for name in ("broken", "whole"))
    torch.testing.assert_close(weights(broken), weights(whole), atol=0, rtol=0)


def test_two_checkpoints_are_kept_beside_the_best_weights(dataset, tmp_path):
    names = {file.name for file in crashed(dataset, tmp_path, 4).iterdir()}
    kinds = ("step-{}.json", "weights-{}.safetensors", "moments-{}-0.safetensors")
    assert names == {kind.format(step) for kind in kinds for step in (3, 4)}


def flip_a_bit(file):
    content = file.read_bytes()
    file.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))


DAMAGE = {
    "a bit of the weights": lambda stage: flip_a_bit(stage / "weights-2.safetensors"),
    "no moments": lambda stage: (stage / "moments-2-0.safetensors").unlink(),
    "no manifest": lambda stage: (stage / "step-2.json").unlink(),
    "half a manifest": lambda stage: (stage / "step-2.json").write_text('{"step": 2, '),
    "another step in the manifest": lambda stage: (stage / "step-2.json").write_text(
        json.dumps(json.loads((stage / "step-2.json").read_text()) | {"step": 4})
    ),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_checkpoint_gives_way_to_the_one_before(dataset, tmp_path, unbroken, damage):
    DAMAGE[damage](crashed(dataset, tmp_path, 2))
    assert resumed_after(dataset, tmp_path, unbroken) == 1


def test_a_write_that_the_disk_refuses_loses_nothing(dataset, tmp_path, unbroken):
    stage = crashed(dataset, tmp_path, 2)
    before = {file.name: file.read_bytes() for file in stage.iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(UserError, match=r"Can't write a checkpoint.*same command"):
            train_here(load_recipe("smoke", ONE_STAGE), dataset, tmp_path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {file.name: file.read_bytes() for file in stage.iterdir()} == before
    assert resumed_after(dataset, tmp_path, unbroken) == 2


def test_a_frozen_encoders_vectors_are_not_computed_again(dataset, tmp_path):
    recipe, phases = load_recipe("smoke", [*ONE_STAGE, "encoder.tune=false"]), []
    with pytest.raises(Crash):
        train_here(recipe, dataset, tmp_path / "broken", crash_after(2))
    broken = train_here(recipe, dataset, tmp_path / "broken", lambda e: phases.append(e.phase))
    assert "encoding" not in phases
    whole = train_here(recipe, dataset, tmp_path / "whole", lambda e: phases.append(e.phase))
    assert "encoding" in phases
    torch.testing.assert_close(weights(broken), weights(whole), atol=0, rtol=0)
