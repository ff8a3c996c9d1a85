"""Opening a bundle. This is quick, and loads no model."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from crs_core.data.dataset import read_catalog
from crs_core.data.records import Catalog
from crs_core.errors import UserError
from crs_core.places import Location
from crs_core.recipes.options import GeneratorName, Recipe
from crs_core.storage import FolderFormat, digest, shown_as
from crs_core.understanding.linker import Linker, Usage

BUNDLE = FolderFormat("bundle", 1, "crs train")


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: dict[str, Any]
    fp32: bool = False
    """Whether to pass over its int8 exports."""

    @classmethod
    def open(cls, location: Location, fp32: bool = False) -> Self:
        if str(location).startswith("models:"):
            raise UserError(f"{location} is in MLflow's registry. Open it with `ray_jobs.load`.")
        folder, manifest = BUNDLE.open(location)
        shown = shown_as(location)
        if not str(manifest.get("version", "")).isalnum():
            raise UserError(f"{shown}: its manifest is damaged. Copy the bundle again.")
        for name in (files := manifest["files"]):
            if Path(name).is_absolute() or ".." in Path(name).parts:
                raise UserError(f"{shown}: its manifest names {name}, which is outside the bundle.")
        with ThreadPoolExecutor() as threads:
            found = threads.map(
                lambda path: path.is_file() and digest(path), map(folder.joinpath, files)
            )
        for name, own in zip(files, found, strict=True):
            if own != files[name]:
                raise UserError(f"{shown}: {name} is missing or damaged. Copy the bundle again.")
        return cls(folder, manifest, fp32)

    def int8_on(self, device: str) -> bool:
        """Whether a model on this kind of device runs as its export, if it has one."""
        return device == "cpu" and not self.fp32

    @property
    def version(self) -> str:
        """A digest of the bundle's files and recipe."""
        return str(self.manifest["version"])

    @property
    def recommends(self) -> bool:
        """If not, its catalogue is empty, and it answers from a request's knowledge alone."""
        return "recommender" in self.manifest["scores"]

    @property
    def generators(self) -> tuple[GeneratorName, ...]:
        """The first is the default. CLICK's is not trained without a recommender."""
        names, section = self.recipe.generators, self.recipe.generator
        return tuple(g for g in names if self.recommends or not section(g).needs_recommender)

    @cached_property
    def recipe(self) -> Recipe:
        try:
            return Recipe.model_validate(self.manifest["recipe"])
        except ValidationError as error:
            option = ".".join(map(str, error.errors()[0]["loc"]))
            raise UserError(
                f'Can\'t load {self.folder}: its option "{option}" is unreadable. Train it again.'
            ) from None

    @cached_property
    def catalog(self) -> Catalog:
        return read_catalog(self.folder / "catalog.parquet")

    @cached_property
    def removed(self) -> frozenset[str]:
        """The ids that only the bundles before this one had."""
        return frozenset(self.manifest.get("removed", ()))

    def removed_by(self, catalog: Catalog) -> list[str]:
        """`removed`, for a bundle that follows this one with that catalogue."""
        return sorted({*self.removed, *self.catalog.rows} - catalog.rows.keys())

    @cached_property
    def usage(self) -> Usage:
        return Usage.load(self.folder / "usage.json")

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.catalog, self.usage)
