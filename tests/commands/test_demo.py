import pytest

from tests.processes import CRS, running


@pytest.mark.ray
def test_the_demo_trains_every_stage_on_the_sample_and_talks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with running([*CRS, "demo", "--recipe", "smoke"]) as run:
        assert run.wait() == 0, run.stderr
        assert "Training contrastive, recommender, rationales, explainer, knoformer." in run.stderr
        assert run.stdout.count("\nyou: ") == run.stdout.count("\ncrs: ") == 5
        assert not run.survivors()
