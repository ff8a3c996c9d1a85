"""What `crs train` and `crs sweep` are both told, checked before anything slow starts."""

from dataclasses import dataclass

from crs_core.data.dataset import Dataset
from crs_core.errors import UserError
from crs_core.places import Place
from ray_jobs.submitted import is_discarded

SHARED = "Give a URI such as s3://bucket/name, or an absolute path that every node has mounted."


@dataclass(frozen=True)
class Order:
    data: Place
    out: Place
    workers: int | None = None
    overwrite: bool = False
    restart: bool = False
    register: str | None = None

    def __post_init__(self) -> None:
        check_lasting(self.out)


def check_lasting(out: Place) -> None:
    if is_discarded(out):
        raise UserError(
            f"--out lies in the job's working folder, which Ray deletes afterwards. {SHARED}"
        )


def open_dataset(data: str) -> Dataset:
    if is_discarded(place := Place.of(data)) and not place.exists():
        raise UserError(f"{data} is not here: a job doesn't upload datasets. {SHARED}")
    return Dataset.open(data)
