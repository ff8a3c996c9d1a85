from types import SimpleNamespace

import pytest

from crs_core.places import Place
from crs_core.recipes import load_recipe
from ray_jobs.sweep.design import Design
from ray_jobs.sweep.ledger import Ledger
from ray_jobs.sweep.search import PROGRESS, SCORE, Halving, Search
from tune_spaces import load_space

pytestmark = pytest.mark.ray  # It starts none, but importing Tune takes seconds.


def after(place, score, judges=1):
    """A new trial that has this score half way, under a scheduler that has just started."""
    ledger = Ledger(place)
    halving, record = Halving(ledger, judges), ledger.add({})
    trial = SimpleNamespace(trial_id=str(record.number), config={"number": record.number})
    halving.on_trial_add(None, trial)
    halving.on_trial_result(None, trial, {PROGRESS: 50, SCORE: score})
    if record.state == "running":
        record.state, record.score = "finished", score
    ledger.save()
    return Ledger(place)[record.number]


def test_the_weaker_half_stops_even_across_a_restart(tmp_path):
    states = [after(Place.of(tmp_path), score).state for score in (5, 7, 3, 8, 5.5)]
    assert states == ["finished", "finished", "stopped", "finished", "stopped"]


@pytest.mark.parametrize(("judges", "score"), [(1, 3), (2, None)])
def test_a_trial_that_stops_before_the_last_judge_has_no_score(tmp_path, judges, score):
    after(Place.of(tmp_path), 5, judges)
    stopped = after(Place.of(tmp_path), 3, judges)
    assert (stopped.state, stopped.score) == ("stopped", score)


def test_the_base_recipe_comes_first_and_no_settings_twice(dataset, tmp_path):
    design = Design.of(load_space("relevance"), load_recipe("smoke"), dataset)
    ledger = Ledger(Place.of(tmp_path))
    search = Search(design, ledger, [], design.size, lambda trial: trial.settings)
    for name in map(str, range(design.size)):
        settings = search.suggest(name)
        search.on_trial_complete(
            name, {PROGRESS: 100, SCORE: len(settings["contrastive.relevance.method"])}
        )
    assert ledger[1].settings == design.base()
    assert len({str(trial.settings) for trial in ledger.trials}) == 32
