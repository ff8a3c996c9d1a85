"""The recipe of a run that goes on from a bundle's weights."""

from collections.abc import Sequence

from crs_core.bundle.folder import Bundle
from crs_core.errors import UserError
from crs_core.recipes import dotted, load_recipe, with_settings
from crs_core.recipes.options import Recipe
from crs_core.sections import Options


def continued(parent: Bundle, source: str | None, settings: Sequence[str]) -> Recipe:
    """The bundle's own recipe, unless `source` names another that has the same models."""
    recipe = load_recipe(source, settings) if source else with_settings(parent.recipe, settings)
    before, now = dotted(parent.recipe), dotted(recipe)
    parts: list[Options] = [recipe.recommender] if parent.recommends else []
    parts += [recipe.generator(name) for name in parent.generators if name in recipe.generators]
    fixed = [key for part in parts for key in part.fixed]
    # Items are read by the untuned encoder, and only this option says where to find that.
    for key in [*fixed, "encoder.tune"] if parent.recipe.encoder.tune else fixed:
        if before[key] != now[key]:
            raise UserError(
                f"--from can't change {key}: the bundle has {before[key]}, and this run "
                f"{now[key]}. Keep the bundle's, or train without --from."
            )
    return recipe.model_copy(update={"parent": parent.version})
