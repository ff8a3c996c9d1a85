"""Search spaces: the shipped ones, a YAML file each, and the reader that users' files share."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from crs_core.errors import UserError, nearest
from crs_core.recipes import parse_yaml, shipped_yaml
from crs_core.sections import Options

EXAMPLE = "Give a list of choices, or a range such as {low: 0.1, high: 1, log: true}."


class Span(Options):
    low: float
    high: float
    log: bool = False

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("low must be below high, and with log above 0")
        return self


Domain = Span | list[Any]


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    options: dict[str, Any] = Field(min_length=1)
    judges: list[str] | str = []
    trials: PositiveInt = 16
    recipe: str | None = None


@dataclass(frozen=True)
class Space:
    options: dict[str, Domain]
    """By a recipe's dotted keys."""
    judges: tuple[str, ...]
    """The stages whose validation scores a trial. With none, all in the bundle that it touches."""
    trials: int
    recipe: str | None


def shipped_spaces() -> dict[str, str]:
    return shipped_yaml(__name__)


def load_space(source: str) -> Space:
    """The space with that name or in that file."""
    shipped = shipped_spaces()
    if source not in shipped and not Path(source).is_file():
        raise UserError(f'"{source}" is neither a file nor a space. {nearest(source, shipped)}')
    content = parse_yaml(shipped.get(source) or Path(source).read_bytes(), source)
    if not isinstance(content, dict) or "options" not in content:
        raise UserError(f'{source} has no "options". List those to search under `options:`.')
    if unknown := next((key for key in content if key not in _File.model_fields), None):
        raise UserError(
            f'{source}: unknown key "{unknown}". {nearest(str(unknown), _File.model_fields)}'
        )
    try:
        file = _File.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"{source}, {first['loc'][0]}: {first['msg']}.") from None
    judges = (file.judges,) if isinstance(file.judges, str) else tuple(file.judges)
    return Space(_domains(file.options, source), judges, file.trials, file.recipe)


def _domains(options: Mapping[str, Any], source: str, prefix: str = "") -> dict[str, Domain]:
    """Keys may be dotted or nested, as in a recipe."""
    domains: dict[str, Domain] = {}
    for name, given in options.items():
        key = f"{prefix}{name}"
        if isinstance(given, list) and given:
            domains[key] = given
        elif not (isinstance(given, dict) and given):
            raise UserError(f"{source}, {key}: there is nothing to search. {EXAMPLE}")
        elif any(isinstance(value, list | dict) for value in given.values()):
            domains |= _domains(given, source, f"{key}.")
        else:
            try:
                domains[key] = Span.model_validate(given)
            except ValidationError as error:
                first = error.errors()[0]
                cause = ": ".join([*map(str, first["loc"]), first["msg"]])
                raise UserError(
                    f"{source}, {key}: {cause.replace('Value error, ', '')}. {EXAMPLE}"
                ) from None
    return domains
