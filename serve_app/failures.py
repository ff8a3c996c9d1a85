"""Exceptions, as they may be shown and logged."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

from crs_core.errors import UserError

logger = logging.getLogger("ray.serve")


@dataclass(frozen=True)
class Failure:
    """Returned, not raised: Ray logs exceptions, and their text may quote a conversation."""

    status: int
    message: str

    @classmethod
    def of(cls, error: Exception) -> Self:
        if isinstance(error, UserError):
            return cls(422, str(error))
        log_without_text(error)
        return cls(500, f"The model failed on this request with {type(error).__name__}.")


def log_without_text(error: Exception) -> None:
    stack = "".join(traceback.format_tb(error.__traceback__))
    logger.error("%s in a request:\n%s", type(error).__name__, stack)


@contextmanager
def explained(shown: str) -> Iterator[None]:
    """Serve reports an error only as text, so any error in loading a bundle becomes one line."""
    try:
        yield
    except UserError as error:
        raise UserError(" ".join(str(error).split())) from None
    except Exception as error:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:300]
        raise UserError(
            f"Can't load {shown} ({cause}). If it is damaged, copy or train it again."
        ) from error
