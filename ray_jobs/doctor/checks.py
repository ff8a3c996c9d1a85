"""What is checked on each node. A check returns what it found, or raises."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from crs_core.errors import UserError
from crs_core.recipes.options import Recipe
from ray_jobs.cluster.reach import Sight, check_sight
from ray_jobs.tracking import Tracker, explained


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    text: str


@dataclass(frozen=True)
class Subjects:
    recipe: Recipe
    storage: Sight | None
    tracker: Tracker


def attempt(subject: str, check: Callable[[], str]) -> Finding:
    """Whatever goes wrong is the finding."""
    try:
        return Finding(subject, True, check())
    except Exception as error:
        cause = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        return Finding(subject, False, cause.strip())


def check_node(subjects: Subjects, gpus: dict[str, int]) -> list[Finding]:
    """`gpus` is what Ray counts on each node."""
    import ray

    counted = gpus.get(ray.get_runtime_context().get_node_id(), 0)
    findings = [attempt("CUDA", lambda: _cuda(counted))]
    if storage := subjects.storage:
        findings.append(attempt("storage", lambda: _storage(storage)))
    findings.append(attempt("MLflow", lambda: _mlflow(subjects.tracker)))
    return [*findings, attempt("models", lambda: _models(subjects.recipe))]


def _cuda(counted: int) -> str:
    if not counted:
        return "no GPU"
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "":  # Ray may hide them from a task without one.
        del os.environ["CUDA_VISIBLE_DEVICES"]
    import torch

    if (usable := torch.cuda.device_count()) < counted:
        raise UserError(
            f"Ray counts {counted} GPUs, but torch {torch.__version__} can use {usable}. "
            "Install a CUDA build of torch, and a driver that suits it."
        )
    for number in range(counted):
        ones = torch.ones(64, 64, device=f"cuda:{number}")
        if (ones @ ones).sum().item() != 64**3:
            raise UserError(f"GPU {number} multiplies wrongly.")
    first = torch.cuda.get_device_properties(0)
    bf16 = "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "no bf16"
    return f"{counted} of {first.name}, {first.total_memory / 2**30:.0f} GiB, {bf16}"


def _storage(sight: Sight) -> str:
    if problem := check_sight([sight]):
        raise UserError(f"It {problem}")
    return "read and written"


def _mlflow(tracker: Tracker) -> str:
    if tracker.folder:
        return "MLFLOW_TRACKING_URI is not set, so runs go to a database beside the driver"
    if tracker.uri.startswith("sqlite"):
        return "a database, which only the driver opens"
    with explained("reach it"):
        tracker.client.search_experiments(max_results=1)
    return "reached"


def _models(recipe: Recipe) -> str:
    from crs_core.pretrained import load_pretrained

    used = {key: getattr(recipe, key) for key in ("encoder", *recipe.generators)}
    names = {key: section.name for key, section in used.items() if section.architecture}
    for key, name in names.items():
        load_pretrained(name, key, None)
    return ", ".join(dict.fromkeys(names.values()))
