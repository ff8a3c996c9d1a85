import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from crs_core.errors import UserError
from crs_core.recipes import flatten, load_recipe, shipped_recipes
from crs_core.recipes.options import GeneratorName, Recipe
from crs_core.sections import Schedule


def test_the_shipped_recipes_load():
    recipes = {name: load_recipe(name) for name in shipped_recipes()}
    assert set(recipes) >= {"default", "recommender", "click-paper", "smoke"}
    assert recipes["default"] == Recipe()
    paper = recipes["click-paper"].recommender
    assert (paper.optimizer, paper.lr, paper.weight_decay, paper.batch) == ("adam", 1e-4, 1e-3, 32)


def test_settings_beat_the_file_which_beats_its_base(tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text(
        "\ufeffbase: smoke\r\nseed: 4\r\ngraph:\r\n  width: 8\r\nexplainer.lr: 1e-3\r\n"
    )
    recipe = load_recipe(str(file), ["seed=5", "contrastive.relevance.range=[0, 1]"])
    assert (recipe.encoder.name, recipe.graph.width, recipe.seed) == ("tiny", 8, 5)
    assert (recipe.explainer.lr, recipe.explainer.practice) == (1e-3, Recipe().explainer.practice)
    assert recipe.contrastive.relevance.range == (0, 1)


@pytest.mark.parametrize(
    ("recipe", "setting", "message"),
    [
        ("defualt", "seed=0", 'Did you mean "default"'),
        ("default", "recommender.epoch=2", 'Did you mean "recommender.epochs"'),
        ("default", "lr=1", "contrastive.lr, recommender.lr"),
        ("default", "encoder=3", "is a section"),
        ("default", "graph={width: 8, width: 9}", '"width" stands twice'),
        ("default", "seed", "Write --set key=value"),
        ("default", "recommender.batch=0", "recommender.batch: .* greater than 0"),
        ("default", "recommender.lr=.nan", "recommender.lr"),
        ("default", "encoder.name=[", "not valid YAML"),
        ("default", "encoder.context=history", "needs recommender.cues=\\[]"),
        ("knoformer", "generators=knoformer,click", "needs generators=knoformer"),
        ("default", "generators=encoder", "generators: the choices are click, knoformer"),
        ("knoformer", "generators=[]", "needs generators=knoformer"),
        ("default", "contrastive.accumulation=2", "negatives are the whole batch's"),
        ("default", "knoformer.accumulation=2", "baseline is the whole batch's"),
    ],
)
def test_a_mistake_is_named(recipe, setting, message):
    with pytest.raises(UserError, match=message):
        load_recipe(recipe, [setting])


def test_the_manual_lists_every_option():
    manual = (Path(__file__).parents[1] / "docs" / "recipes.md").read_text()
    for key in flatten(Recipe().model_dump()):
        assert f"`{key}`" in manual or f"`{key.partition('.')[2]}`" in manual, key


def test_the_stages_are_the_sections_with_a_schedule():
    from crs_core.training.plan import STAGES

    scheduled = [key for key, section in Recipe() if isinstance(section, Schedule)]
    assert [stage.name for stage in STAGES] == scheduled


def test_the_generators_are_the_sections_with_a_loader():
    assert set(get_args(GeneratorName)) == {"click", "knoformer"}


def test_recipes_bundles_and_the_replier_import_no_model(recommender_bundle):
    code = f"""
import sys, crs_core, crs_core.data.formats, crs_core.recipes
crs_core.recipes.load_recipe("smoke")
assert not crs_core.load({str(recommender_bundle)!r}).replier.writers
print(*sys.modules)
"""
    root = Path(__file__).parents[1]
    imported = subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).split()
    slow = {"torch", "transformers", "sklearn", "scipy", "nltk", "pandas", "pyarrow.compute"}
    assert not slow & {*imported}
