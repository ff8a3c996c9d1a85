"""Recipes: shipped or users' YAML files, with `--set` on top."""

from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from crs_core.errors import UserError, nearest
from crs_core.recipes.options import Recipe


def shipped_recipes() -> dict[str, str]:
    return shipped_yaml(__name__)


def shipped_yaml(package: str) -> dict[str, str]:
    """The text of each of its YAML files, by name."""
    files = (file for file in resources.files(package).iterdir() if file.name.endswith(".yaml"))
    return {file.name.removesuffix(".yaml"): file.read_text(encoding="utf-8") for file in files}


def load_recipe(source: str, settings: Sequence[str] = ()) -> Recipe:
    """The recipe with that name or in that file, changed by `key=value` settings."""
    return changed(Recipe(), _read(source) | _parsed(settings))


def with_settings(recipe: Recipe, settings: Sequence[str]) -> Recipe:
    return changed(recipe, _parsed(settings))


def _parsed(settings: Sequence[str]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise UserError(f'--set "{setting}" has no value. Write --set key=value.')
        changes |= flatten({key.strip(): parse_yaml(value, f"--set {key}")})
    return changes


def changed(recipe: Recipe, changes: Mapping[str, Any]) -> Recipe:
    """With the options under these dotted keys replaced."""
    options = flatten(recipe.model_dump())
    if changes.get("parent"):
        raise UserError('The option "parent" is set by `crs train --from BUNDLE` alone.')
    for key in changes:
        if inside := [name for name in options if name.startswith(f"{key}.")]:
            raise UserError(f'"{key}" is a section. Set one of its options, such as {inside[0]}.')
        if key not in options:
            raise UserError(f'Unknown option "{key}". {_suggest(key, list(options))}')
    try:
        return Recipe.model_validate(nest({**options, **changes}))
    except ValidationError as error:
        first = error.errors()[0]
        key, message = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        given = f" (it is {changes[key]!r})" if key in changes else ""
        raise UserError(f"Option {key or 'conflict'}: {message}{given}.") from None


def dotted(recipe: Recipe) -> dict[str, Any]:
    """Every option under its dotted key, as JSON would hold it."""
    return flatten(recipe.model_dump(mode="json"))


def decisive(recipe: Recipe) -> dict[str, Any]:
    """The options that bear on the weights. The rest suit the hardware."""
    return {
        key: value
        for key, value in dotted(recipe).items()
        if key == "engine.precision" or not (key.startswith("engine.") or "accumulation" in key)
    }


def flatten(options: Mapping[str, Any]) -> dict[str, Any]:
    """Nested options under dotted keys."""

    def leaves(tree: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
        for key, value in tree.items():
            if isinstance(value, Mapping):
                yield from leaves(value, f"{prefix}{key}.")
            else:
                yield f"{prefix}{key}", value

    return dict(leaves(options, ""))


def nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for key, value in flat.items():
        *sections, name = key.split(".")
        branch = tree
        for section in sections:
            branch = branch.setdefault(section, {})
        branch[name] = value
    return tree


def _suggest(key: str, known: list[str]) -> str:
    related = [name for name in known if name.endswith(f".{key}")]
    if related:
        return f"Use one of: {', '.join(related)}."
    return nearest(key, known)


def _read(source: str) -> dict[str, Any]:
    shipped = shipped_recipes()
    if source in shipped:
        content = parse_yaml(shipped[source], source)
    elif Path(source).is_file():
        content = parse_yaml(Path(source).read_bytes(), source)
    else:
        raise UserError(f'"{source}" is neither a file nor a recipe. {nearest(source, shipped)}')
    if not isinstance(content, dict):
        raise UserError(f"{source} holds no options. Write lines such as `base: default`.")
    content.pop("parent", None)  # A recipe may have been copied from a bundle's manifest.
    base = str(content.pop("base", ""))
    if base and base not in shipped:
        raise UserError(f'{source}: no shipped recipe "{base}". {nearest(base, shipped)}')
    return (_read(base) if base else {}) | flatten(content)


class _NoRepeatedKeys(yaml.SafeLoader):
    """PyYAML would keep the last of them, and drop the options under the others."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        keys = [key.value for key, _ in node.value]
        for number, (key, _) in enumerate(node.value):
            if key.value in keys[:number]:
                problem = f'"{key.value}" stands twice'
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return node


def parse_yaml(text: str | bytes, where: str) -> Any:
    try:
        return yaml.load(text, _NoRepeatedKeys)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}," if error.problem_mark else ""
        raise UserError(f"{where}{line} is not valid YAML: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise UserError(f"{where} is not valid YAML: {' '.join(str(error).split())}") from None
