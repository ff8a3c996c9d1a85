"""Binds the ingress, the recommenders and the generators into one Serve application."""

from typing import Any

import ray
from ray import serve

from serve_app.access import api_key, refuse_open_proxy
from serve_app.admission import key_digest
from serve_app.deployments import Generator, ModelReplica, Recommender
from serve_app.ingress import Ingress
from serve_app.queues import BURST_BATCHES, RETRY_SECONDS
from serve_app.releases import Release
from serve_app.rolling import GENERATOR, INGRESS, RECOMMENDER
from serve_app.sizing import Count, Sizing

# Beyond the models' queues: in the ingress, and then in the proxy, before Serve itself refuses.
SPARE_REQUESTS = 256


def checked_key() -> bytes | None:
    """The digest of this process's API key. Having none is an error behind an open proxy."""
    if key := api_key():
        return key_digest(key.encode(errors="surrogateescape"))
    refuse_open_proxy()
    return None


def application(release: Release, sizing: Sizing, key: bytes | None) -> serve.Application:
    """Replicas reserve no CPU, so that any machine fits them, twice over during a roll."""
    shared = {
        "max_constructor_retry_count": 1,  # A bundle that doesn't load once never will.
        "max_surge_percent": 100,
        "rolling_update_percentage": 1.0,
        "graceful_shutdown_timeout_s": sizing.timeout + 5,
        "graceful_shutdown_wait_loop_s": 1,
        "health_check_period_s": 1,
        "logging_config": {"enable_access_log": False},
    }
    shares = sizing.gpu_shares(ray.cluster_resources().get("GPU", 0), release.recommends)
    kinds: dict[str, tuple[type[ModelReplica], Count, float]] = {
        RECOMMENDER: (Recommender, sizing.recommenders, shares[0]),
        GENERATOR: (Generator, sizing.generators, shares[1]),
    }
    if not release.recommends:
        del kinds[RECOMMENDER]
    batches = {name: kind.BATCH for name, (kind, _, _) in kinds.items()}
    queued = sum(BURST_BATCHES * kind.BATCH * count.most for kind, count, _ in kinds.values())
    models = {
        name: serve.deployment(
            kind,
            name=name,
            max_ongoing_requests=queued + SPARE_REQUESTS,  # The ingress's queues are the bound.
            ray_actor_options={"num_cpus": 0, "num_gpus": gpus},
            **_scaling(count, kind.BATCH),
            **shared,
        ).bind(release, sizing.timeout)
        for name, (kind, count, gpus) in kinds.items()
    }
    return serve.deployment(
        serve.ingress()(Ingress),
        name=INGRESS,
        max_ongoing_requests=queued + SPARE_REQUESTS,
        max_queued_requests=SPARE_REQUESTS,
        backpressure_config={"retry_after_s": RETRY_SECONDS},
        ray_actor_options={"num_cpus": 0},
        **shared,
    ).bind(release, models, batches, key, sizing.timeout)


def _scaling(count: Count, batch: int) -> dict[str, Any]:
    if count.least == count.most:
        return {"num_replicas": count.least}
    autoscaling = {
        "min_replicas": count.least,
        "max_replicas": count.most,
        "target_ongoing_requests": batch // 4,
        "look_back_period_s": 15,
        "upscale_delay_s": 10,
        "downscale_delay_s": 300,
    }
    return {"autoscaling_config": autoscaling}
