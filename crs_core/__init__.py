"""Data, models, evaluation and inference. Nothing here needs Ray."""

from pathlib import Path
from typing import TYPE_CHECKING

from crs_core.errors import UserError

if TYPE_CHECKING:
    from crs_core.inference.pipeline import Pipeline

__all__ = ["UserError", "load"]


def load(bundle: str | Path, fp32: bool = False) -> "Pipeline":
    """Opens a bundle, from a folder or a URI, to recommend and chat in this process.

    On a CPU its int8 exports run, unless `fp32` asks for the weights as they were trained.
    """
    from crs_core.bundle.folder import Bundle
    from crs_core.inference.pipeline import Pipeline

    return Pipeline(Bundle.open(bundle, fp32))
