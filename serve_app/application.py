"""Binds the ingress, the recommender and the generator into one Serve application."""

import ray
from ray import serve

from serve_app.deployments import BundleSource, Generator, Ingress, Recommender

# Serve's default of 5 would keep batches from filling.
MAX_ONGOING_REQUESTS = 256
GPU_SHARE = 0.25
# More threads than this don't speed up models of this size.
MAX_THREADS = 8


def application(source: BundleSource, key_digest: bytes | None = None) -> serve.Application:
    """Sized for the connected cluster. Replicas reserve no CPU, so that any machine fits them."""
    shared = {
        "max_ongoing_requests": MAX_ONGOING_REQUESTS,
        "max_constructor_retry_count": 1,  # A bundle that doesn't load once never will.
        "logging_config": {"enable_access_log": False},
    }
    gpus = GPU_SHARE if ray.cluster_resources().get("GPU") else 0
    model = serve.deployment(**shared, ray_actor_options={"num_cpus": 0, "num_gpus": gpus})
    ingress = serve.deployment(**shared, ray_actor_options={"num_cpus": 0})
    threads = _threads_per_model(2 if source.recommends else 1)
    return ingress(serve.ingress()(Ingress)).bind(
        source,
        model(Recommender).bind(source, threads) if source.recommends else None,
        model(Generator).bind(source, threads),
        key_digest,
    )


def _threads_per_model(models: int) -> int:
    """They share a node: two torch processes that both use every core crawl."""
    cores = [node["Resources"].get("CPU", 0) for node in ray.nodes() if node["Alive"]]
    smallest = min(filter(None, cores), default=1)
    return max(1, min(int(smallest) // models, MAX_THREADS))
