import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("crs_core", "serve_app", "tune_spaces", "ray_jobs")


def test_a_built_wheel_holds_the_code_the_recipes_and_the_sample(tmp_path):
    source = tmp_path / "source"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__py*"))
    expected = {p.relative_to(source).as_posix() for p in source.rglob("*") if p.is_file()}
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, source)
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    subprocess.run([*build, source], check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        shipped = {name for name in archive.namelist() if name.startswith(PACKAGES)}
    assert shipped == expected
    assert shipped > {"crs_core/recipes/click-paper.yaml", "crs_core/sample/catalog.csv"}
