"""Knoformer's section of a recipe, with `default`'s values."""

from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from crs_core.sections import GeneratorOptions, NonNegative, Options, Positive, Schedule, Share


class Mixture(Options):
    """The weights of the kinds of exchange, in a bundle with a catalogue."""

    practice: NonNegative = 0.35
    recommendations: NonNegative = 0.2
    talk: NonNegative = 0.25
    explained: NonNegative = 0.1
    knowledge: NonNegative = 0.1

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if not any(dict(self).values()):
            raise ValueError("give one kind of exchange a weight above 0")
        return self


class KnoformerOptions(Schedule, GeneratorOptions):
    stage = "crs_core.knoformer.stage:KnoformerStage"
    loader = "crs_core.knoformer.loading:load_writer"
    architecture = "encoder-decoder"
    needs_recommender = False
    fixed = (
        *("encoder.name", "knoformer.name", "knoformer.selection"),
        *("knoformer.prior", "knoformer.stop"),
    )

    name: str = "google/flan-t5-small"
    selection: Literal["policy", "random", "tfidf", "tfidf-20", "none"] = "policy"
    picks: int = Field(3, ge=1, le=64)
    stop: bool = True
    shortlist: PositiveInt = 64
    prior: bool = True
    weak_weight: NonNegative = 1.0
    weak_picks: Literal["first", "all"] = "all"
    weak_floor: Share = 0.15
    guidance: float = Field(0.75, ge=0, le=1)
    policy_weight: NonNegative = 0.1
    exploration: NonNegative = 0.0
    gamma: Positive = 10
    reward: Literal["action", "episode"] = "action"
    gains: bool = True
    normalise: bool = True
    alternate: NonNegativeInt = 0
    reply_passes: Literal["all", "last"] = "last"
    labels: bool = True
    context_tokens: int = Field(32, ge=8)
    piece_tokens: int = Field(80, ge=8)
    reply_tokens: int = Field(128, ge=8)
    min_reply_tokens: NonNegativeInt = 0
    copy_bonus: NonNegative = 0.0
    beams: int = Field(1, ge=1, le=16)
    tune_embeddings: bool = False
    dropout: Share | None = 0.0
    mixture: Mixture = Mixture()
    batch: PositiveInt = 8
    min_steps: NonNegativeInt = 400
    max_steps: PositiveInt | None = 400
    epochs: Positive = 1
    lr: Positive = 1e-2
    pretrained_lr: Positive = 5e-4
    validations: PositiveInt = 2
    validation_size: PositiveInt = 128

    @model_validator(mode="after")
    def _sees_the_whole_batch(self) -> Self:
        if self.accumulation > 1 and self.selection == "policy" and self.policy_weight:
            raise ValueError(
                "accumulation would change the policy loss, whose baseline is the whole batch's "
                "mean. Use more workers or engine.recompute=true, or set policy_weight=0"
            )
        return self
