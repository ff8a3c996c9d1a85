import pytest

from crs_core.recipes import load_recipe
from ray_jobs.runtime import isolate

isolate()


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    from tests.toy import make_dataset

    return make_dataset(tmp_path_factory.mktemp("toy"))


@pytest.fixture(scope="session")
def bundle(dataset, tmp_path_factory):
    from tests.toy import train_here

    return train_here(load_recipe("smoke"), dataset, tmp_path_factory.mktemp("smoke"))


@pytest.fixture(scope="session")
def recommender_bundle(dataset, tmp_path_factory):
    from tests.toy import train_here

    recipe = load_recipe("smoke", ["generators=[]"])
    return train_here(recipe, dataset, tmp_path_factory.mktemp("recommender"))
