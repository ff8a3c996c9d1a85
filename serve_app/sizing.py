"""How many replicas each model gets, and on what. This is checked before Ray is imported."""

import math
import re
from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, PlainValidator

MAX_GPU_SHARE = 0.25
# More threads than this don't speed up models of this size.
MAX_THREADS = 8


@dataclass(frozen=True)
class Count:
    """Serve autoscales between the two if they differ."""

    least: int
    most: int

    @classmethod
    def read(cls, given: object) -> Self:
        if parts := re.fullmatch(r"(\d{1,4})(?:-(\d{1,4}))?", str(given), re.ASCII):
            least, most = int(parts[1]), int(parts[2] or parts[1])
            if 1 <= least <= most:
                return cls(least, most)
        raise ValueError("Give a count from 1, or a range such as 1-4")


Replicas = Annotated[Count, PlainValidator(Count.read)]
Share = Annotated[float, Field(ge=0, le=1)]


class Sizing(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    recommenders: Replicas = Count(1, 1)
    generators: Replicas = Count(1, 1)
    recommender_gpu: Share | None = None
    generator_gpu: Share | None = None
    timeout: float = Field(60, gt=0, le=3600)

    def gpu_shares(self, gpus: float, recommends: bool) -> tuple[float, float]:
        """A recommender's and a generator's. By default, all fit twice, as a roll needs."""
        replicas = self.generators.most + self.recommenders.most * recommends
        fitting = math.floor(1000 / math.ceil(2 * replicas / gpus)) / 1000 if gpus else 0
        default = min(fitting, MAX_GPU_SHARE)
        return (
            default if self.recommender_gpu is None else self.recommender_gpu,
            default if self.generator_gpu is None else self.generator_gpu,
        )


def thread_count(reserved: float, share: float, node: float) -> int:
    """The cores that a replica has reserved, or else its share of the cluster's.

    Two torch processes that both use every core crawl.
    """
    return max(1, int(reserved or min(share, node, MAX_THREADS)))
