"""A bundle with no recommender, over HTTP."""

import pytest

from crs_core.recipes import load_recipe
from tests import pools
from tests.serving.servers import serving
from tests.toy import train_here

pytestmark = pytest.mark.ray


def test_odd_pools_are_answered_and_recommendations_refused(tmp_path):
    """Picks outnumber most pools, and the history is far over the limit."""
    (absent := tmp_path / "absent").mkdir()
    for name in ("deepspeed", "mlflow"):
        (absent / f"{name}.py").write_text("raise SystemExit('Serving needs neither.')")
    dataset = pools.make_pools(tmp_path, pools.ordinary_chats(8))
    bundle = train_here(
        load_recipe("smoke", [*pools.ALONE, "knoformer.picks=3"]), dataset, tmp_path
    )
    messages = [*pools.LONG_HISTORY, {"role": "user", "content": "And owls?"}]
    with serving(bundle, {"PYTHONPATH": str(absent)}) as server:
        for pool in pools.ODD_POOLS.values():
            body = {"messages": messages, "knowledge": pool}
            answer = server.client.post("/v1/chat", json=body).raise_for_status().json()
            chosen = [(piece["text"], piece["source"]) for piece in answer["knowledge"]]
            assert chosen == [(pool[piece["index"]], "request") for piece in answer["knowledge"]]
            assert len(set(chosen)) == len(chosen) >= min(len(pool), 1)
            assert (bool(answer["reply"]), answer["items"]) == (True, [])
        refused = server.client.post("/v1/recommend", json={"messages": messages})
        assert (refused.status_code, "no recommender" in refused.text) == (422, True)
        assert server.client.get("/healthz").is_success
