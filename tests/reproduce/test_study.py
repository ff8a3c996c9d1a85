import pytest

from crs_core.errors import UserError
from crs_core.recipes import flatten, load_recipe, shipped_recipes
from crs_core.training.plan import plan_stages
from ray_jobs.reproduce.papers import load_paper
from ray_jobs.reproduce.study import Study
from tests.reproduce.here import make_splits

CLICK, KNOFORMER = load_paper("click"), load_paper("knoformer")


@pytest.fixture(scope="module")
def wizard(tmp_path_factory):
    return str(make_splits(tmp_path_factory.mktemp("wizard")).folder)


@pytest.fixture(scope="module")
def studies(dataset, wizard):
    return [
        Study.of(CLICK, [str(dataset.folder)], [], False),
        Study.of(KNOFORMER, [wizard, f"holl-e={wizard}"], [], False),
    ]


def changes(recipe, base):
    usual = flatten(base.model_dump())
    return {k: v for k, v in flatten(recipe.model_dump()).items() if v != usual[k]}


def test_each_row_differs_from_its_tables_recipe_as_its_name_says(studies):
    unread = {"knoformer.weak_weight": 0}
    expected = {
        **{name: {} for name in ("CLICK", "Popularity", "Repeat", "Co-occurrence", "Knoformer")},
        "w/o relevance": {"contrastive.loss": "infonce", "generators": ()},
        "w/o pre-training": {"pretraining": False},
        "w/o gen. cross-att": {"click.cross_attention": False},
        "w/o gen. pre-training": {"rationales.enabled": False},
        "BART": {"knoformer.selection": "none", "knoformer.picks": 1, **unread},
        "BART+TF-IDF": {"knoformer.selection": "tfidf-20", "knoformer.picks": 20, **unread},
        "BART+TF-IDF, top o": {"knoformer.selection": "tfidf"},
        "Random selection": {"knoformer.selection": "random"},
        "No weak label": {"knoformer.weak_weight": 0},
        "Not joint": {"knoformer.alternate": 100},
        "One reward": {"knoformer.reward": "episode"},
    }
    rows = [(t, *row) for s in studies for t in s.paper.tables for row in s.models(t).items()]
    assert {name for _, name, _ in rows} == set(expected)
    for table, name, model in rows:
        assert changes(model.recipe, load_recipe(table.recipe)) == expected[name], name


def test_knoformers_tables_have_the_papers_splits_and_its_o_and_lambda(studies):
    study = studies[1]
    options = [(t, study.models(t)["Knoformer"].recipe.knoformer) for t in KNOFORMER.tables]
    assert [(t.data, t.split, o.picks, o.weak_weight) for t, o in options] == [
        ("wizard", "test", 6, 0.3),
        ("wizard", "test-unseen", 3, 0.7),
        ("holl-e", "test", 2, 0.7),
        ("wizard", "valid", 6, 0.3),
        ("wizard", "valid-unseen", 3, 0.7),
    ]


def test_the_papers_recipes_have_no_wishes_no_check_and_no_int8(studies):
    shipped = [load_recipe(name) for name in shipped_recipes() if "-paper" in name]
    assert len(shipped) == 4
    for recipe in [*shipped, *(model.recipe for study in studies for model in study.splits)]:
        assert (recipe.chat.rules, recipe.chat.check, recipe.chat.int8) == (False, False, False)


def test_a_published_row_has_a_figure_for_each_column():
    for table in (*CLICK.tables, *KNOFORMER.tables):
        for name, row in table.rows.items():
            assert len(row.published) == len(table.columns) or (row.system and not row.published), (
                name
            )


def test_rows_share_their_stages(studies):
    def counts(study):
        plans = [plan_stages(m.recipe, study.datasets[m.data]) for m in study.splits]
        return len(plans), len({stage.fingerprint for plan in plans for stage in plan.stages})

    # CLICK has 4 stages. Its ablations add 2, 2, 2 and 1.
    # Wizard has 6 models for each of two recipes and 2 for both, and Holl-E has 4.
    assert list(map(counts, studies)) == [(5, 11), (18, 18)]


def test_a_setting_beats_smoke_and_never_undoes_an_ablation(wizard):
    settings = ["knoformer.weak_weight=0.5", "knoformer.max_steps=7"]
    models = Study.of(KNOFORMER, [wizard], settings, True).models(KNOFORMER.tables[3])
    full, ablated = (models[name].recipe.knoformer for name in ("Knoformer", "No weak label"))
    assert (full.name, full.max_steps, full.weak_weight, ablated.weak_weight) == ("tiny", 7, 0.5, 0)


def test_a_model_is_named_by_its_weights_and_not_by_the_hardware(wizard, tmp_path):
    def names(data, *settings):
        table = KNOFORMER.tables[0]
        return set(Study.of(KNOFORMER, [data], settings, False).models(table).values())

    other = str(make_splits(tmp_path, ["train", "test"]).folder)
    assert names(wizard) == names(wizard, "engine.zero=3")
    assert not names(wizard) & (names(wizard, "seed=1") | names(other))


def test_a_uri_with_options_is_no_name(wizard):
    study = Study.of(KNOFORMER, [f"file://{wizard}?a=b"], [], False)
    assert list(study.datasets) == ["wizard"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (["holle={}"], 'Did you mean "holl-e"'),
        (["{}", "{}"], "gives wizard twice"),
        (["{}"], 'No table can be filled. The wizard dataset has no chats in its "test" split'),
    ],
)
def test_a_mistake_in_the_data_is_named(data, message, tmp_path):
    folder = make_splits(tmp_path, ["train"]).folder
    with pytest.raises(UserError, match=message):
        Study.of(KNOFORMER, [each.format(folder) for each in data], [], False)


def test_an_unknown_paper_is_named():
    with pytest.raises(UserError, match='Did you mean "knoformer"'):
        load_paper("knowformer")
