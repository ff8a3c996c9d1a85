"""CLICK's sections of a recipe, with `default`'s values."""

from typing import Literal, Self, get_args

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from crs_core.sections import GeneratorOptions, NonNegative, Options, Positive, Schedule, Share

Cue = Literal["popularity", "text", "values", "likeness", "company", "repeats"]


class GraphOptions(Options):
    width: PositiveInt = 64
    relations: NonNegativeInt = 0
    item_text: bool = True
    neighbours: NonNegativeInt = 1024
    skip: bool = True
    residual_dropout: Share = 0.3


class Relevance(Options):
    method: Literal["none", "min-max", "log", "rank"] = "log"
    scope: Literal["request", "global"] = "request"
    range: tuple[NonNegative, Positive] = (0.25, 0.5)

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.range[0] > self.range[1]:
            raise ValueError("range goes from low to high")
        return self


class ContrastiveOptions(Schedule):
    stage = "crs_core.click.stages:ContrastiveStage"

    enabled: bool = True
    loss: Literal["weighted", "paper", "infonce"] = "weighted"
    temperature: Positive = 0.1
    relevance: Relevance = Relevance()
    practice: NonNegative = 2
    batch: PositiveInt = 64
    epochs: Positive = 2
    min_steps: NonNegativeInt = 40
    max_steps: PositiveInt | None = 500
    validations: PositiveInt = 1

    @model_validator(mode="after")
    def _sees_the_whole_batch(self) -> Self:
        if self.accumulation > 1:
            raise ValueError(
                "accumulation would change the loss, whose negatives are the whole batch's items. "
                "Use more workers or engine.recompute=true instead"
            )
        return self


class RecommenderOptions(Schedule):
    stage = "crs_core.click.stages:RecommenderStage"
    fixed = (
        *("encoder.name", "encoder.pooling", "encoder.context"),
        *("graph.width", "graph.item_text", "graph.skip", "recommender.state", "recommender.cues"),
    )

    enabled: bool = True
    cues: tuple[Cue, ...] = get_args(Cue)
    practice: NonNegativeInt = 1000
    candidates: PositiveInt = 8192
    state: PositiveInt = 256
    dropout: Share = 0.2
    user_targets: NonNegative = 0.4
    later_targets: NonNegative = 0.3
    type_weight: NonNegative = 0.3
    weight_decay: NonNegative = 0.3
    min_steps: NonNegativeInt = 80
    validations: PositiveInt = 6


class ClickOptions(GeneratorOptions):
    loader = "crs_core.click.generator.loading:load_writer"
    architecture = "gpt2"
    fixed = ("encoder.name", "click.name", "click.cross_attention", "click.tune_embeddings")

    name: str = "distilbert/distilgpt2"
    cross_attention: bool = True
    facts: bool = True
    context_tokens: int = Field(40, ge=8)
    prompt_tokens: int = Field(72, ge=8)
    reply_tokens: int = Field(56, ge=8)
    vocabulary: NonNegativeInt = 4096
    tune_embeddings: bool = False
    dropout: Share | None = 0.0


class GeneratorSchedule(Schedule):
    batch: PositiveInt = 16
    lr: Positive = 5e-4
    pretrained_lr: Positive = 2e-4


class RationaleOptions(GeneratorSchedule):
    stage = "crs_core.click.stages:RationaleStage"

    enabled: bool = True
    epochs: Positive = 1
    max_steps: PositiveInt | None = 30
    validations: PositiveInt = 1
    validation_size: PositiveInt = 32


class ExplainerOptions(GeneratorSchedule):
    stage = "crs_core.click.stages:ExplainerStage"

    explained: Share = 0.3
    practice: Share = 0.15
    epochs: Positive = 2
    min_steps: NonNegativeInt = 60
    max_steps: PositiveInt | None = 360
    validations: PositiveInt = 3
    validation_size: PositiveInt = 128
