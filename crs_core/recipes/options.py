"""A recipe's sections. Their defaults are the `default` recipe."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, NonNegativeInt, field_validator, model_validator

from crs_core.click.options import (
    ClickOptions,
    ContrastiveOptions,
    Cue,
    ExplainerOptions,
    GraphOptions,
    RationaleOptions,
    RecommenderOptions,
    Relevance,
)
from crs_core.knoformer.options import KnoformerOptions
from crs_core.sections import GeneratorOptions, NonNegative, Options, Schedule, Share

__all__ = ["Cue", "GeneratorName", "Recipe", "Relevance", "Schedule"]


class EncoderOptions(Options):
    architecture = "encoder"

    name: str = "sentence-transformers/all-MiniLM-L6-v2"
    tune: bool = False
    pooling: Literal["mean", "cls"] = "mean"
    context: Literal["turns", "history"] = "turns"
    max_tokens: int = Field(128, ge=8)
    dropout: Share | None = None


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
    """Stages run in the order of their sections."""

    seed: NonNegativeInt = 0
    parent: str | None = None
    """The version of the bundle that `--from` names."""
    pretraining: bool = True
    require_inputs: bool = False
    generators: tuple[str, ...] = ("knoformer",)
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

    def generator(self, name: str) -> GeneratorOptions:
        section: GeneratorOptions = getattr(self, name)
        return section

    @model_validator(mode="after")
    def _cues_have_turns(self) -> Self:
        if self.recommender.cues and self.encoder.context != "turns":
            raise ValueError("encoder.context=history needs recommender.cues=[]")
        return self

    @model_validator(mode="after")
    def _answers_without_a_recommender(self) -> Self:
        alone = [g for g in GENERATORS if not self.generator(g).needs_recommender]
        if not (self.recommender.enabled or (self.generators and {*self.generators} <= {*alone})):
            raise ValueError(f"recommender.enabled=false needs generators={' or '.join(alone)}")
        return self

    @field_validator("generators", mode="before")
    @classmethod
    def _one_or_several(cls, names: object) -> object:
        """`click` and `knoformer,click` are what people type after `--set generators=`."""
        return [name.strip() for name in names.split(",")] if isinstance(names, str) else names

    @field_validator("generators")
    @classmethod
    def _known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not {*names} <= {*GENERATORS}:
            raise ValueError(f"the choices are {', '.join(GENERATORS)}")
        return names


GENERATORS = tuple(
    key for key, field in Recipe.model_fields.items() if isinstance(field.default, GeneratorOptions)
)
if TYPE_CHECKING:
    GeneratorName = str
else:  # So that the HTTP schemas list them.
    GeneratorName = Literal[GENERATORS]
