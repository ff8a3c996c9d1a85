"""The three kinds of replica. Only the two that hold a model import torch."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from fastapi import FastAPI
from ray import serve
from ray.serve.handle import DeploymentHandle

from crs_core.bundle.folder import Bundle
from crs_core.errors import UserError
from crs_core.inference.briefing import Brief, Reply
from crs_core.inference.schema import Query, Recommendation
from crs_core.storage import shown_as
from serve_app.batches import BatchRunner, Failure
from serve_app.routes import api


@dataclass(frozen=True)
class BundleSource:
    """Where every node finds the bundle, and the version that must be there."""

    locate: Callable[[], str]
    version: str
    recommends: bool

    @contextmanager
    def loading(self) -> Iterator[Bundle]:
        """Serve reports a constructor's error only as text, so any error here becomes one line."""
        shown = "the bundle"
        try:
            shown = shown_as(location := self.locate())
            bundle = Bundle.open(location)
            # A replica that restarts must not answer from other weights than its peers.
            if bundle.version != self.version:
                raise UserError(f"{shown} has changed. Start the server again.")
            yield bundle
        except UserError as error:
            raise UserError(" ".join(str(error).split())) from None
        except Exception as error:
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
            raise UserError(
                f"Can't load {shown} ({cause}). If it is damaged, copy or train it again."
            ) from error


class Recommender:
    def __init__(self, source: BundleSource, threads: int) -> None:
        import torch

        from crs_core.inference.ranking import Ranker

        torch.set_num_threads(threads)
        with source.loading() as bundle:
            self._runner = BatchRunner(Ranker(bundle).rank)

    # With no wait, a lone request starts at once, and a batch is what came during the last one.
    @serve.batch(max_batch_size=32, batch_wait_timeout_s=0)
    async def rank(self, queries: list[Query]) -> list[Recommendation | Failure]:
        return await self._runner.run(queries)

    async def ready(self) -> None:
        """Answers once the model is loaded."""


class Generator:
    def __init__(self, source: BundleSource, threads: int) -> None:
        import torch

        from crs_core.inference.replying import Replier

        torch.set_num_threads(threads)
        with source.loading() as bundle:
            self._runner = BatchRunner(Replier(bundle).reply)

    @serve.batch(max_batch_size=16, batch_wait_timeout_s=0)
    async def reply(self, briefs: list[Brief]) -> list[Reply | Failure]:
        return await self._runner.run(briefs)

    async def ready(self) -> None:
        """Answers once the model is loaded."""


class Ingress:
    def __init__(
        self,
        source: BundleSource,
        recommender: DeploymentHandle | None,
        generator: DeploymentHandle,
        key_digest: bytes | None,
    ) -> None:
        with source.loading() as bundle:
            self._api = api(bundle, recommender, generator, key_digest)

    def __serve_build_asgi_app__(self) -> FastAPI:
        return self._api
