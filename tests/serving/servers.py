"""A real `crs serve` process, and a client for it."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.processes import CRS, Command, running

HELLO = {"messages": [{"role": "user", "content": "Hello"}]}


@dataclass(frozen=True)
class Server:
    command: Command
    url: str
    client: httpx.Client

    @property
    def said_nothing_more(self) -> bool:
        opening = r"Errors are logged under \S+\. Press Ctrl-C to stop\.\n"
        return bool(re.fullmatch(opening, self.command.stderr))

    @property
    def session(self) -> Path:
        """The private cluster's folder."""
        (keeper,) = psutil.Process(self.command.process.pid).children()
        return Path(keeper.environ()["HOME"], "session_latest")

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the samples that have these labels."""
        text = self.client.get("/metrics").raise_for_status().text
        samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )


@contextmanager
def serving(
    bundle: Path,
    env: Mapping[str, str] = {},
    port: int = 0,
    options: Sequence[str] = (),
    program: Sequence[str] = CRS,
) -> Iterator[Server]:
    with running([*program, "serve", bundle, "--port", str(port), *options], env) as command:
        url = command.wait_for(r"(?s)Serving at (\S+).*Ctrl-C")[1]
        with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
            yield Server(command, url, client)


def serving_scripted(folder: Path, *options: str, **env: str) -> AbstractContextManager[Server]:
    """Serves `folder`/served with the generator of scripted.py, whose files are in `folder`."""
    start = (
        "from ray_jobs.runtime import isolate; isolate();"
        "from tests.serving.scripted import main; main()"
    )
    env["SCRIPT_FOLDER"] = str(folder)
    return serving(folder / "served", env, options=options, program=[sys.executable, "-c", start])


def logged(session: Path) -> bytes:
    return b"".join(file.read_bytes() for file in (session / "logs").rglob("*") if file.is_file())
