"""The command's side: prepares the cluster's folder and starts the keeper."""

import os
import secrets
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

# Ray caches the first token that it reads, so all of one process's clusters must share it.
TOKEN = secrets.token_hex(32)

FOLDER = "<folder>"
"""In a setting, the cluster's own folder, which only its user can enter."""

SETTINGS = {
    # Workers started ahead lack the command's runtime environment, and would never be used.
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
}


@contextmanager
def private_cluster(cpus: int | None, settings: Mapping[str, str]) -> Iterator[str]:
    """Yields the cluster's address. When the block ends, its processes and files are gone."""
    # Not TMPDIR, which may be long: Ray's sockets go in here, and their paths hold 103 bytes.
    folder = Path(tempfile.mkdtemp(prefix="crs-", dir="/tmp"))
    # Without this file in its home, Ray asks cloud metadata addresses about the machine.
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    token = folder / ".ray" / "auth_token"
    token.parent.mkdir()
    token.write_text(TOKEN)

    with (
        _variable("RAY_AUTH_TOKEN_PATH", str(token)),
        (folder / "head.log").open("w+") as log,
        subprocess.Popen(
            [sys.executable, "-m", "ray_jobs.private.keeper", str(folder), str(cpus or 0)],
            env={
                **os.environ,
                **SETTINGS,
                **{name: value.replace(FOLDER, str(folder)) for name, value in settings.items()},
                "HOME": str(folder),
                "PYTHONUSERBASE": site.getuserbase(),
            },
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            start_new_session=True,
        ) as keeper,
    ):
        assert keeper.stdin and keeper.stdout
        try:
            _import_ray()  # while the head starts
            if not (address := keeper.stdout.readline().strip()):
                log.seek(0)
                raise OSError(f"Ray did not start.\n{log.read()[-2000:]}")
            yield address
        finally:
            # A newline, as a child that this process has forked would hold the pipe open.
            keeper.communicate("\n")


def _import_ray() -> None:
    from ray._private.ray_constants import ENABLE_RAY_CLUSTER

    if ENABLE_RAY_CLUSTER:
        raise RuntimeError("Call ray_jobs.runtime.isolate() before importing Ray.")


@contextmanager
def _variable(name: str, value: str) -> Iterator[None]:
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before
