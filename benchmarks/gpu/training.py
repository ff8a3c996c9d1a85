"""Training steps, without start-up, validation or checkpoints."""

import gc
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any

import torch

from benchmarks.gpu.measuring import Meter, Timed, cost, timed
from benchmarks.speed.results import Cost, Ratio
from benchmarks.speed.training import KNOFORMER, RECOMMENDER
from crs_core.data.dataset import Dataset
from crs_core.inference.device import best_device
from crs_core.places import Place
from crs_core.recipes import load_recipe
from crs_core.recipes.options import Recipe
from crs_core.training.batches import BatchPlan
from crs_core.training.feed import Feed
from crs_core.training.plan import STAGES, plan_stages
from crs_core.training.stage import Opening, Peers
from ray_jobs.training.engine import Engine, autocast
from ray_jobs.training.steps import Steps

ENCODER, GENERATOR, PICKS = "google-bert/bert-base-uncased", "facebook/bart-base", 2


class OneGpu(Peers):
    device = best_device()


def own_steps(recipe: Recipe, dataset: Dataset, name: str) -> Timed:
    """Those that `crs train` takes on one GPU."""
    kind = next(stage for stage in STAGES if stage.name == name)
    feed, stage = Feed.of(kind, recipe, dataset), kind(recipe, dataset, OneGpu())
    with tempfile.TemporaryDirectory() as cache, autocast(recipe.engine, OneGpu.device):
        examples = (lambda: feed.take(feed.train), lambda: [])
        stage.start(Opening(*examples, {}, Place.of(cache), lambda done, total: None))
    steps, numbers = Steps(Engine(stage), feed), count()
    plan = BatchPlan(feed.lengths, stage.schedule, recipe.seed)
    return timed(lambda: steps.train(plan[(step := next(numbers))], step)[1])


def stock_steps(stock: Any, model: Any, turns: list[Any], batch: int, bf16: bool) -> Timed:
    def run(steps: int) -> tuple[float, float]:
        rate = stock.time_training(model, turns, batch, steps, bf16)["turns_per_s"]
        units = batch * (steps + 1)  # It takes one more, and doesn't time that.
        return units, units / rate

    return run


def recommender(meter: Meter, stock: Any, dataset: Dataset) -> Iterator[Ratio | Cost]:
    """Our batch is 32 dialogues. The baseline's is 32 turns, and then as many turns as ours."""
    recipe = load_recipe("recommender", [*RECOMMENDER, f"encoder.name={ENCODER}"])
    ours, model = own_steps(recipe, dataset, "recommender"), stock.Click(ENCODER)
    turns = stock.redial_turns(model.movies)
    ratio = Ratio("Recommender training, encoder tuned", "turns/s", 6, [], {})
    yield from _beside(meter, ratio, ours, partial(stock_steps, stock, model, turns, 32))
    held = round(ours(meter.warm_up)[0] / meter.warm_up)
    (rates,) = meter.rates({"": stock_steps(stock, model, turns, held, True)}).values()
    yield Cost(f"  the baseline at {held} turns a batch, bf16", ratio.unit, rates)


def knoformer(meter: Meter, stock: Any, dataset: Dataset) -> Iterator[Ratio | Cost]:
    recipe = load_recipe("knoformer-paper-seen", [*KNOFORMER, f"encoder.name={ENCODER}"])
    ours, model = (
        own_steps(recipe, dataset, "knoformer"),
        stock.Knoformer(ENCODER, GENERATOR, PICKS),
    )
    ratio = Ratio("Knoformer training", "turns/s", 2.5, [], {})
    yield from _beside(
        meter, ratio, ours, partial(stock_steps, stock, model, stock.wizard_turns(), 8)
    )


def stages(meter: Meter, source: str, dataset: Dataset) -> Iterator[Cost]:
    recipe = load_recipe(source)
    for planned in plan_stages(recipe, dataset).stages:
        gc.collect()
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
        yield from _stage(
            meter, f"{source}: {planned.name}", own_steps(recipe, dataset, planned.name)
        )


def _stage(meter: Meter, name: str, run: Timed) -> Iterator[Cost]:
    def by_step(steps: int) -> tuple[float, float]:
        return steps, run(steps)[1]

    first = run(meter.warm_up)[1] / meter.warm_up
    (rates,) = meter.rates({name: by_step}).values()
    yield Cost(name, "ms a step", [1000 / rate for rate in rates])
    yield Cost(f"  its first {meter.warm_up} steps", "ms a step", [1000 * first])
    yield Cost("  most memory reserved", "GB", [torch.cuda.max_memory_reserved() / 1e9])
    yield meter.share("its", rates, cost(by_step))


def _beside(
    meter: Meter, ratio: Ratio, ours: Timed, stock: Callable[[bool], Timed]
) -> Iterator[Ratio | Cost]:
    modes = {"fp32": stock(False), "bf16": stock(True)}
    return meter.compare(ratio, ours, modes, cost(modes["bf16"]))
