import os
import signal

import httpx
import pytest

from ray_jobs.cli.demo import attended
from tests.processes import CRS, running


@pytest.mark.ray
def test_the_demo_trains_every_stage_on_the_sample_talks_and_ends_on_the_page(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with running([*CRS, "demo", "--recipe", "smoke", "--stay"], {"CRS_API_KEY": "sesame"}) as run:
        url = run.wait_for(r"(?s)The chat page is at (\S+).*Ctrl-C")[1]
        assert "Training contrastive, recommender, rationales, explainer, knoformer." in run.stderr
        assert run.stdout.count("\nyou: ") == run.stdout.count("\ncrs: ") == 5
        with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
            assert 'src="page/main.js"' in client.get("").text
            assert client.get("page/main.js").is_success
            opening = client.get("v1/starters", headers={"Authorization": "Bearer sesame"})
        assert len(opening.json()["prompts"]) == 4
        assert run.stop(signal.SIGINT, group=True) == 130
        assert "Traceback" not in run.stderr
        assert not run.survivors()


@pytest.mark.parametrize(
    ("terminals", "ci", "stays"),
    [({0, 1}, "", True), ({0, 1}, "true", False), ({0}, "", False), ({1}, "", False)],
)
def test_the_demo_stays_unasked_only_where_someone_can_stop_it(monkeypatch, terminals, ci, stays):
    monkeypatch.setattr(os, "isatty", terminals.__contains__)
    monkeypatch.setenv("CI", ci)
    assert attended() == stays
