"""Trains many recipes on one pair of Ray Train workers, which are slow to start."""

import gc
import json
import os
import sys
from pathlib import Path


class Crash(Exception):
    pass


def held_bytes():
    """Of all the tensors alive in this process, counting each storage once."""
    import torch

    gc.collect()
    tensors = [each for each in gc.get_objects() if issubclass(type(each), torch.Tensor)]
    tensors += [each.grad for each in tensors if each.is_leaf and each.grad is not None]
    storages = (each.untyped_storage() for each in tensors if each.layout == torch.strided)
    return sum({storage.data_ptr(): storage.nbytes() for storage in storages}.values())


def train_case(case, peers):
    from crs_core.data.dataset import Dataset
    from crs_core.errors import UserError
    from crs_core.recipes import load_recipe
    from ray_jobs.training.sharding import ShardedEngine
    from tests.toy import train_here

    folder, before, held = Path(case["folder"]), held_bytes() if case.get("measure") else 0, []

    def emit(event):
        if (event.phase, event.done) == ("saved", case.get("crash")):
            raise Crash

    def engine(stage):
        """Measures between the backward pass and the step, when the gradients exist too."""
        sharded = ShardedEngine(stage)
        if case.get("spoil") and peers.rank == 0:
            update = sharded.update
            # The loss stays as it is, but the root of zero has no finite gradient.
            sharded.update = lambda loss, last: update(loss + (0 * loss).sqrt(), last)
        if case.get("measure"):
            step = sharded._engine.step
            sharded._engine.step = lambda: (held.append(held_bytes() - before), step())
        return sharded

    recipe = load_recipe("smoke", case["settings"])
    folder.mkdir(exist_ok=True)
    try:
        train_here(recipe, Dataset.open(case["data"]), folder, emit, engine, peers)
    except Crash:
        pass
    except UserError as error:
        if not case.get("spoil"):
            raise
        (folder / f"error-{peers.rank}").write_text(str(error))
    (folder / f"held-{peers.rank}").write_text(str(max(held, default=0)))


def work(config):
    os.environ["DS_ACCELERATOR"] = "cpu"
    import torch

    from ray_jobs.training.collectives import ProcessGroup

    torch.set_num_threads(1)
    for case in config["cases"]:
        try:
            train_case(case, ProcessGroup(torch.device("cpu")))
        except Exception as error:
            raise RuntimeError(case["folder"]) from error


def main(cases, workers):
    from ray_jobs.runtime import cluster

    with cluster({"PYTHONPATH": str(Path(__file__).parents[2])}, workers):
        from ray.train import RunConfig, ScalingConfig
        from ray.train.torch import TorchTrainer

        TorchTrainer(
            work,
            train_loop_config={"cases": json.loads(cases.read_text())},
            scaling_config=ScalingConfig(num_workers=workers),
            run_config=RunConfig(storage_path=str(cases.parent / "ray")),
        ).fit()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
