"""What comes before a command's own output."""

import subprocess
import sys
import warnings
from pathlib import Path

MAKEFILE = Path(__file__).parents[2] / "Makefile"


def test_an_old_python_is_refused_before_it_makes_an_environment(tmp_path):
    (tmp_path / "pyproject.toml").touch()
    old = f"{sys.executable} -c 'import sys; sys.version_info = (3, 10); exec(sys.argv[2])'"
    command = ["make", "-f", MAKEFILE, "install", f"PYTHON={old}"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode and "needs Python 3.11" in run.stderr
    assert "venv" not in run.stdout


def test_only_torchs_warning_about_pyg_is_hidden(crs):
    with warnings.catch_warnings(record=True, action="always") as shown:
        crs("--help")
        for text in ("`torch.jit.script` is deprecated. Please switch.", "Another"):
            warnings.warn(text, FutureWarning, stacklevel=1)
    assert [str(warning.message) for warning in shown] == ["Another"]
