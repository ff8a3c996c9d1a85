"""A recipe's options. The defaults here are the `default` recipe."""

from typing import Annotated, Literal, Self, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, lt=1)]

GeneratorName = Literal["knoformer", "click"]
Cue = Literal["popularity", "text", "values", "likeness", "company", "repeats"]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Schedule(Options):
    """How one stage is optimised. `batch` counts examples over all workers."""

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


class EncoderOptions(Options):
    name: str = "sentence-transformers/all-MiniLM-L6-v2"
    tune: bool = False
    pooling: Literal["mean", "cls"] = "mean"
    context: Literal["turns", "history"] = "turns"
    max_tokens: int = Field(128, ge=8)
    dropout: Share | None = None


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


class ClickOptions(Options):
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
    enabled: bool = True
    epochs: Positive = 1
    max_steps: PositiveInt | None = 30
    validations: PositiveInt = 1
    validation_size: PositiveInt = 32


class ExplainerOptions(GeneratorSchedule):
    explained: Share = 0.3
    practice: Share = 0.15
    epochs: Positive = 2
    min_steps: NonNegativeInt = 60
    max_steps: PositiveInt | None = 360
    validations: PositiveInt = 3
    validation_size: PositiveInt = 128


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


class KnoformerOptions(Schedule):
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


class ChatOptions(Options):
    rules: bool = True
    check: bool = True
    int8: bool = True


class EngineOptions(Options):
    zero: Literal["auto", 0, 1, 2, 3] = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    recompute: bool = False
    offload: bool = False
    checkpoint_minutes: NonNegative = 5
    retries: NonNegativeInt = 3

    @model_validator(mode="after")
    def _offloads_shards(self) -> Self:
        if self.offload and self.zero == 0:
            raise ValueError("offload needs zero to be 1, 2, 3 or auto")
        return self


class Recipe(Options):
    seed: NonNegativeInt = 0
    parent: str | None = None
    """The version of the bundle that `--from` names."""
    pretraining: bool = True
    require_inputs: bool = False
    generators: tuple[GeneratorName, ...] = ("knoformer",)
    encoder: EncoderOptions = EncoderOptions()
    graph: GraphOptions = GraphOptions()
    contrastive: ContrastiveOptions = ContrastiveOptions()
    recommender: RecommenderOptions = RecommenderOptions()
    click: ClickOptions = ClickOptions()
    rationales: RationaleOptions = RationaleOptions()
    explainer: ExplainerOptions = ExplainerOptions()
    knoformer: KnoformerOptions = KnoformerOptions()
    chat: ChatOptions = ChatOptions()
    engine: EngineOptions = EngineOptions()

    @property
    def pretrains(self) -> bool:
        return self.pretraining and self.parent is None

    @model_validator(mode="after")
    def _cues_have_turns(self) -> Self:
        if self.recommender.cues and self.encoder.context != "turns":
            raise ValueError("encoder.context=history needs recommender.cues=[]")
        return self

    @model_validator(mode="after")
    def _has_parts_that_fit(self) -> Self:
        if not self.recommender.enabled and self.generators != ("knoformer",):
            raise ValueError("recommender.enabled=false needs generators=[knoformer]")
        return self

    @field_validator("generators", mode="before")
    @classmethod
    def _one_or_several(cls, names: object) -> object:
        """`click` and `knoformer,click` are what people type after `--set generators=`."""
        return [name.strip() for name in names.split(",")] if isinstance(names, str) else names
