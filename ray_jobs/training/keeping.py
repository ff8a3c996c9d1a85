"""An engine's state into checkpoints, and back. They don't depend on how it was sharded."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from safetensors import safe_open

from crs_core.errors import UserError
from crs_core.training.checkpoints import Checkpoint, StageCheckpoints
from ray_jobs.training.engine import Engine
from ray_jobs.training.steps import diverged


class Keeper:
    """Every worker calls every method. `latest` is the checkpoint to go on from."""

    def __init__(self, engine: Engine, stored: StageCheckpoints, latest: Checkpoint | None) -> None:
        self._engine, self._peers, self._stored = engine, engine.stage.peers, stored
        self.latest = latest

    def save(self, step: int, scores: dict[str, float] | None) -> None:
        """With `scores`, these are the best weights so far."""
        weights = self._write_weights(step)
        moments = self._write_moments(step)
        (name,) = weights
        checkpoint = Checkpoint(step, name, list(moments), None, {}, weights | moments)
        if scores is not None:
            checkpoint = replace(checkpoint, best=checkpoint.weights, scores=scores)
        elif (last := self.latest) and last.best:
            digests = checkpoint.digests | {last.best: last.digests[last.best]}
            checkpoint = replace(checkpoint, best=last.best, scores=last.scores, digests=digests)
        self._commit(checkpoint)

    def finish(self, step: int, scores: dict[str, float] | None, speed: dict[str, float]) -> None:
        """Keeps the best weights alone."""
        if scores is None and (last := self.latest) and last.best:
            weights, scores = {last.best: last.digests[last.best]}, last.scores
        else:
            weights = self._write_weights(step)
        (best,) = weights
        self._commit(Checkpoint(step, best, [], best, (scores or {}) | speed, weights))

    def restore_moments(self, checkpoint: Checkpoint) -> None:
        """Each file is read by one worker. The optimizer must have made its state already."""
        peers, names = self._peers, checkpoint.moments
        with ExitStack() as stack:
            files = {}
            for number in peers.share(range(len(names))):
                path = stack.enter_context((self._stored.place / names[number]).reading())
                files[number] = stack.enter_context(safe_open(path, "pt"))
            for n, (name, moment) in enumerate(self._engine.moments):
                file = files.get(n % len(names))
                value: Any = file.get_tensor(f"{name}.{moment}") if file else None
                whole = peers.broadcast(value, n % len(names) % peers.size)
                self._engine.set_moment(name, moment, whole)
        self._engine.set_step(checkpoint.step)

    def _write_weights(self, step: int) -> dict[str, str]:
        first, name = self._peers.rank == 0, f"weights-{step}.safetensors"
        weights = {key: whole for key, whole in self._engine.weights() if first}
        if not self._peers.broadcast(all(whole.isfinite().all() for whole in weights.values())):
            raise diverged(self._engine.stage.name, step)
        return self._written(lambda: self._stored.write(name, weights) if first else {})

    def _write_moments(self, step: int) -> dict[str, str]:
        peers, mine = self._peers, {}
        for n, (name, moment) in enumerate(self._engine.moments):
            whole = self._engine.moment(name, moment)
            if n % peers.size == peers.rank:
                mine[f"{name}.{moment}"] = whole.cpu().contiguous()
        file = f"moments-{step}-{peers.rank}.safetensors"
        return self._written(lambda: self._stored.write(file, mine))

    def _commit(self, checkpoint: Checkpoint) -> None:
        def commit() -> dict[str, str]:
            if self._peers.rank == 0:
                self._stored.commit(checkpoint, self.latest)
            return {}

        self._written(commit)
        self.latest = checkpoint

    def _written(self, write: Callable[[], dict[str, str]]) -> dict[str, str]:
        """All the workers' digests, once all have written. If one fails, they all stop."""
        outcome: dict[str, str] | OSError
        try:
            outcome = write()
        except OSError as error:
            outcome = error
        digests: dict[str, str] = {}
        for each in self._peers.gather(outcome):
            if isinstance(each, OSError):
                raise UserError(
                    f"Can't write a checkpoint in {self._stored.place} ({each}). The earlier ones "
                    "are whole. Make room there, and run the same command again."
                )
            digests |= each
        return digests
