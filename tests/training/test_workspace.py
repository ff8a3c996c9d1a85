"""What the same command resumes, and what it refuses."""

import pytest

from crs_core.data.dataset import Dataset
from crs_core.data.prepare import Sources, prepare
from crs_core.errors import UserError
from crs_core.places import Place
from crs_core.recipes import load_recipe
from ray_jobs.order import Order
from ray_jobs.workspace import workspace
from tests.toy import write_files


class Crash(Exception):
    pass


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return f"sqlite:///{tmp_path_factory.mktemp('mlflow')}/mlflow.db"


@pytest.fixture
def enter(dataset, database, tmp_path, monkeypatch):
    def enter(*settings, data=dataset, **flags):
        order = Order(Place.of(data.folder), Place.of(tmp_path / "out"), **flags)
        return workspace(order, load_recipe("smoke", settings), data)

    monkeypatch.setenv("MLFLOW_TRACKING_URI", database)
    return enter


@pytest.fixture
def crashed(enter):
    with pytest.raises(Crash), enter() as space:
        (space.place / "recommender-0" / "step-1.json").write_json({})
        raise Crash
    return space


def test_a_second_run_is_refused_and_harms_nothing(enter):
    with enter() as space:
        with pytest.raises(UserError, match="Another run is writing"), enter():
            pass
        assert space.run.tracker.client.get_run(space.run.id).info.status == "RUNNING"
        assert "manifest.json" in space.place.files()
    assert not space.place.exists()


def test_other_hardware_options_resume_the_same_run(enter, crashed):
    with enter("engine.zero=3", "recommender.accumulation=2", workers=4) as space:
        assert space.run.id == crashed.run.id


def test_a_changed_option_is_refused_by_name(enter, crashed):
    with pytest.raises(UserError, match=r"changed: seed \(from 0 to 1\)\."), enter("seed=1"):
        pass
    with enter("seed=1", restart=True) as space:
        assert space.run.id != crashed.run.id
        assert "recommender-0/step-1.json" in space.place.files()


def test_changed_data_is_refused_by_name(enter, crashed, tmp_path):
    files = write_files(tmp_path)
    prepare(Sources(**{**vars(files), "graph": None}), tmp_path / "other")
    other = Dataset.open(tmp_path / "other")
    with pytest.raises(UserError, match=r"changed: the dataset's graph\."), enter(data=other):
        pass


@pytest.mark.parametrize("target", ["a/b", "shop@latest", "shop@", "shop@v2"])
def test_a_name_that_the_registry_would_refuse_is_refused_before_training(enter, target):
    with pytest.raises(UserError, match="not NAME or NAME@ALIAS"), enter(register=target):
        pass


def test_a_registry_apart_from_the_runs_is_the_one_that_is_asked(enter, monkeypatch):
    with enter(register="shop"):
        pass
    monkeypatch.setenv("MLFLOW_REGISTRY_URI", "nowhere://registry")
    with pytest.raises(UserError, match="nowhere://registry"), enter(register="shop"):
        pass


def test_a_child_run_that_a_killed_driver_never_noted_is_found_again(crashed):
    tracker, parent = crashed.run.tracker, crashed.run.id
    first = tracker.started("trial-1", {"lr": 1}, parent)
    assert tracker.started("trial-1", {"lr": 1}, parent).id == first.id
    assert tracker.started("trial-2", {"lr": 1}, parent).id != first.id
    assert tracker.started("trial-1", {"lr": 2}, tracker.started("other", {}).id).id != first.id
