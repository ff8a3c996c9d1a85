"""The kinds of section that a recipe is made of.

A section names its code as "module:name", so that reading a recipe imports no model.
"""

from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, lt=1)]
Architecture = Literal["encoder", "gpt2", "encoder-decoder"]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    fixed: ClassVar[tuple[str, ...]] = ()
    """The options that say what its part's weights mean, and that `--from` can't change."""
    architecture: ClassVar[Architecture | None] = None
    """That of the Hugging Face model which its `name` gives, if it has one."""


class Schedule(Options):
    """How one stage is optimised. `batch` counts examples over all workers."""

    stage: ClassVar[str]
    """Its `Stage` class."""

    batch: PositiveInt = 32
    accumulation: PositiveInt = 1
    epochs: Positive = 3
    min_steps: NonNegativeInt = 0
    max_steps: PositiveInt | None = None
    optimizer: Literal["adamw", "adam"] = "adamw"
    lr: Positive = 2e-3
    pretrained_lr: Positive = 5e-5
    weight_decay: NonNegative = 0.01
    eps: Positive = 1e-8
    warmup: Share = 0.05
    decay: Literal["linear", "none"] = "linear"
    clip: NonNegative = 1.0
    validations: PositiveInt = 4
    validation_size: PositiveInt = 1000


class GeneratorOptions(Options):
    """The section of a generator. It has the same key as the generator's folder in a bundle."""

    loader: ClassVar[str]
    """The function that makes a `Writer` from a `Bundle`."""
    needs_recommender: ClassVar[bool] = True
