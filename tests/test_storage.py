import pytest
from pyarrow import fs

from crs_core.data.prepare import Sources, prepare
from crs_core.errors import UserError
from crs_core.places import Place
from crs_core.storage import FolderFormat

NOTES = FolderFormat("notebook", 1, "crs note")


def write(location, text, overwrite=False, fail=False):
    with NOTES.publish(location, overwrite) as folder:
        (folder / "pages").mkdir()
        (folder / "pages" / text).write_text(text)
        if fail:
            raise KeyboardInterrupt
        NOTES.write_manifest(folder, {})


def read(location):
    return [page.read_text() for page in (NOTES.open(location)[0] / "pages").iterdir()]


@pytest.fixture(params=["folder", "uri"])
def location(request, tmp_path, monkeypatch):
    if request.param == "folder":
        return tmp_path / "out"
    # A pyarrow file system that isn't the local one, as an object store's is not.
    store = fs.SubTreeFileSystem(str(tmp_path), fs.LocalFileSystem())
    monkeypatch.setattr(
        "crs_core.places._connect", lambda uri: (store, uri.partition("bucket/")[2])
    )
    return "store://bucket/out"


def test_the_old_folder_stays_until_the_new_one_is_whole(location, tmp_path):
    write(location, "old")
    with pytest.raises(UserError, match="--overwrite"):
        write(location, "new")
    with pytest.raises(KeyboardInterrupt):
        write(location, "new", overwrite=True, fail=True)
    assert read(location) == ["old"]
    write(location, "new", overwrite=True)
    assert read(location) == ["new"]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_folder_of_the_users_is_never_replaced(location, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "manifest.json").write_text("[]")
    with pytest.raises(UserError, match="is not a crs notebook"):
        write(location, "new", overwrite=True)
    assert (tmp_path / "out" / "manifest.json").read_text() == "[]"


def test_a_place_under_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UserError, match="under the file"):
        NOTES.check_free(tmp_path / "file" / "a" / "b", overwrite=True)


@pytest.mark.parametrize("password", ["zqzq", "zq/zq"])
def test_a_uris_password_is_never_shown(password):
    uri = f"nostore://key:{password}@bucket/a@b?token=zq"
    with pytest.raises(UserError, match="Can't open nostore://bucket/a@b: ") as caught:
        Place.of(uri)
    assert "zq" not in str(caught.value)


@pytest.mark.parametrize("location", ["uri"], indirect=True)
def test_prepare_shows_no_password(location, tmp_path):
    uri = location.replace("://", "://key:zqzq@")
    (tmp_path / "shop.csv").write_text("id,title\n1,Opus")
    assert f"Dataset: {location}\n" in str(prepare(Sources(str(tmp_path / "shop.csv")), uri))
    with pytest.raises(UserError, match=f"^{location} isn't on this machine"):
        prepare(Sources(uri), tmp_path / "data")
