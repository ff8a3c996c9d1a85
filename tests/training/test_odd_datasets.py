import pytest

import crs_core
from crs_core.data.dataset import Dataset
from crs_core.data.prepare import Sources, prepare
from crs_core.errors import UserError
from crs_core.evaluation.scores import examine_bundle
from crs_core.recipes import load_recipe
from tests.toy import train_here


@pytest.mark.parametrize("catalog", ["1,Amber Kettle", "1,Amber Kettle\n2,Jade Teapot"])
def test_bare_titles_and_a_single_chat_still_make_a_bundle(tmp_path, catalog):
    (tmp_path / "catalog.csv").write_text(f"id,title\n{catalog}")
    (tmp_path / "chats").mkdir()
    rows = "conversation_id,role,content\nc,user,tea\nc,assistant,Try Amber Kettle"
    (tmp_path / "chats" / "train.csv").write_text(rows)
    sources = Sources(catalog=str(tmp_path / "catalog.csv"), chats=[str(tmp_path / "chats")])
    prepare(sources, tmp_path / "data")
    dataset = Dataset.open(tmp_path / "data")
    pipeline = crs_core.load(train_here(load_recipe("smoke"), dataset, tmp_path))
    assert "Amber Kettle" in pipeline.chat("tea").reply
    with pytest.raises(UserError, match='no replies in its "test" split'):
        examine_bundle(pipeline, dataset, "test", replies=1)
