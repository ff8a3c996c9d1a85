"""What `/metrics` shows. Every request passes the ingress, so it counts for all replicas."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, disable_created_metrics

from crs_core.bundle.folder import Bundle

SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)
SIZES = (1, 2, 4, 8, 16, 32)


class Metrics:
    """No label's value comes from a request."""

    def __init__(self, bundle: Bundle) -> None:
        disable_created_metrics()
        self.registry = own = CollectorRegistry()
        self.requests = Counter(
            "crs_requests", "Requests that have ended.", ["route", "status"], registry=own
        )
        self.latency = Histogram(
            "crs_request_seconds",
            "Time to the end of a successful answer.",
            ["route"],
            buckets=SECONDS,
            registry=own,
        )
        self.batches = Histogram(
            "crs_batch_size", "Requests in a batch.", ["model"], buckets=SIZES, registry=own
        )
        self.depth = Gauge("crs_queue_depth", "Requests that wait or run.", ["model"], registry=own)
        self.replicas = Gauge("crs_replicas", "Running replicas.", ["model"], registry=own)
        self.failures = Counter(
            "crs_model_failures", "Calls without a result.", ["model", "reason"], registry=own
        )
        self.replies = Counter("crs_replies", "Replies, by author.", ["generator"], registry=own)
        self.fallbacks = Counter(
            "crs_fallbacks", "Plain replies where a generator was to write.", registry=own
        )
        served = Gauge("crs_bundle_info", "The bundle being served.", ["version"], registry=own)
        served.labels(bundle.version).set(1)
