"""Two DeepSpeed workers against one process of plain torch."""

import json
import sys
from pathlib import Path

import pytest
import torch

from crs_core.recipes import load_recipe
from tests import pools, toy
from tests.exact import CLOSE, EXACT
from tests.processes import running
from tests.toy import every_stage, train_here, weights
from tests.training.two_workers import Crash

pytestmark = pytest.mark.ray

SHORT = [*EXACT, *every_stage("max_steps=4", "validations=1")]
ONE_STAGE = [*SHORT, "generators=[]", "pretraining=false", "engine.checkpoint_minutes=0"]
# Each is trained on plain torch too. In `pools` the last batch has one turn, so that one worker has
# none, and picks outnumber most pools. In `frozen` a worker may have nothing to rank.
RECIPES = {
    "stages": SHORT,
    "lone request": [*SHORT, "generators=[]", "contrastive.batch=1"],
    "paper": [*SHORT, *toy.PAPER_SHAPE, *pools.PAPER_SHAPE],
    "pools": [
        *EXACT,
        *pools.ALONE,
        *pools.PAPER_SHAPE,
        *(f"knoformer.{s}" for s in ("prior=true", "stop=true", "picks=3", "batch=2")),
        *("knoformer.min_steps=5", "knoformer.max_steps=5", "knoformer.validations=1"),
    ],
    "frozen": [
        *EXACT,
        *("encoder.tune=false", "generators=knoformer", "recommender.batch=2"),
        *("recommender.candidates=5", "graph.neighbours=3"),
        *("recommender.min_steps=20", "recommender.max_steps=20", "knoformer.max_steps=3"),
    ],
    "no policy": [*SHORT, "knoformer.policy_weight=0"],
    "one stage": ONE_STAGE,
}
PARTS = [f"{stage}.accumulation=3" for stage in ("recommender", "explainer", "knoformer")]
CASES = [
    *((name, f"engine.zero={zero}") for name in ("stages", "pools") for zero in (1, 2, 3)),
    ("paper", "engine.zero=3", "engine.recompute=true"),
    ("frozen", "engine.zero=3"),
    ("lone request", "engine.zero=2"),
    *(("no policy", f"engine.zero={zero}", *PARTS) for zero in (2, 3)),
    *(("one stage", f"engine.zero={zero}", "engine.offload=true") for zero in (2, 3)),
    ("one stage", "engine.zero=0"),
]
ZEROS = (1, 2, 3)
WIDE = [*ONE_STAGE, "graph.width=256", "recommender.max_steps=2", "engine.zero=3"]


class Runs:
    def __init__(self, folder, datasets):
        self.folder, self._datasets, self._plain = folder, datasets, {}

    def data(self, name):
        return self._datasets[name == "pools"]

    def case(self, label, name, *settings, **more):
        data, folder = str(self.data(name).folder), str(self.folder / label)
        return {"folder": folder, "data": data, "settings": [*RECIPES[name], *settings], **more}

    def on_workers(self, count, cases):
        (file := self.folder / f"cases-{count}.json").write_text(json.dumps(cases))
        script = Path(__file__).with_name("two_workers.py")
        with running([sys.executable, script, file, str(count)]) as run:
            for case in cases:  # Together they may outlast the time that marks a hang.
                done = Path(case["folder"], "held-0")
                run.until(lambda done=done: done.exists() or run.process.poll() is not None, 1)
            assert run.wait() == 0, run.stderr

    def here(self, label, name, emit=lambda event: None):
        recipe = load_recipe("smoke", RECIPES[name])
        return weights(train_here(recipe, self.data(name), self.folder / label, emit))

    def plain(self, name):
        if name not in self._plain:
            self._plain[name] = self.here(f"plain {name}", name)
        return self._plain[name]

    def sharded(self, label):
        return weights(self.folder / label / "bundle")


@pytest.fixture(scope="module")
def runs(dataset, tmp_path_factory):
    def crash(event):
        if (event.phase, event.done) == ("saved", 2):
            raise Crash

    folder, odd = tmp_path_factory.mktemp("sharding"), list(pools.odd_chats())
    runs = Runs(folder, [dataset, pools.make_pools(folder, [*pools.ordinary_chats(3), *odd], odd)])
    cases = [runs.case(" ".join(case), *case) for case in CASES]
    for zero in ZEROS:
        with pytest.raises(Crash):
            runs.here(f"into {zero}", "one stage", crash)
        cases.append(runs.case(f"into {zero}", "one stage", f"engine.zero={zero}"))
        cases.append(runs.case(f"out of {zero}", "one stage", f"engine.zero={zero}", crash=2))
        cases.append(runs.case(f"spoilt {zero}", "one stage", f"engine.zero={zero}", spoil=True))
    cases.append(runs.case("bf16", "stages", "engine.zero=3", "engine.precision=bf16"))
    runs.on_workers(2, [*cases, runs.case("wide 2", "one stage", *WIDE, measure=True)])
    return runs


@pytest.mark.parametrize("case", CASES, ids=" ".join)
def test_two_workers_equal_one(runs, case):
    sharded, plain = runs.sharded(" ".join(case)), runs.plain(case[0])
    torch.testing.assert_close(sharded, plain, **CLOSE)


@pytest.mark.parametrize("zero", ZEROS)
def test_a_checkpoint_resumes_on_another_number_of_workers(runs, zero):
    events, plain = [], runs.plain("one stage")
    torch.testing.assert_close(runs.sharded(f"into {zero}"), plain, **CLOSE)
    torch.testing.assert_close(
        runs.here(f"out of {zero}", "one stage", events.append), plain, **CLOSE
    )
    assert [event.text for event in events if event.text] == ["resumed after step 2"]


@pytest.mark.parametrize("zero", ZEROS)
def test_one_workers_nan_gradient_stops_them_both(runs, zero):
    for rank in (0, 1):
        error = (runs.folder / f"spoilt {zero}" / f"error-{rank}").read_text()
        assert "recommender loss turned NaN or infinite at step 1." in error


def test_bf16_comes_near_fp32_without_being_it(runs):
    rounded, exact = runs.sharded("bf16"), runs.plain("stages")
    gaps = torch.cat([(rounded[key].float() - exact[key].float()).flatten() for key in exact])
    assert 1e-6 < gaps.abs().mean() < 1e-2


def test_a_second_worker_takes_two_fifths_of_the_memory_off_the_first(runs):
    runs.on_workers(1, [runs.case("wide 1", "one stage", *WIDE, measure=True)])
    one, two = (
        max(int(file.read_text()) for file in (runs.folder / f"wide {count}").glob("held-*"))
        for count in (1, 2)
    )
    print(f"Bytes held by a worker: {one} alone, {two} as one of two")
    assert 0 < two < 0.6 * one
