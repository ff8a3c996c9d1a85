"""Runs a command as a terminal would, and finds what it leaves behind."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path

import psutil

CRS = (sys.executable, "-m", "ray_jobs")
# Only a hang should reach these, however busy the machine is.
PATIENCE_SECONDS = 300
EXIT_SECONDS = 30


def sets(settings: Iterable[str]) -> list[str]:
    return [f"--set={setting}" for setting in settings]


@dataclass
class Command:
    process: subprocess.Popen[bytes]
    folder: Path
    seen: set[psutil.Process] = field(default_factory=set)

    @property
    def stdout(self) -> str:
        return (self.folder / "stdout").read_text()

    @property
    def stderr(self) -> str:
        return (self.folder / "stderr").read_text()

    def descendants(self) -> list[psutil.Process]:
        """Those alive now. They are remembered, as an orphan can't be traced to its parent."""
        with suppress(psutil.NoSuchProcess):
            if self.process.poll() is None:
                self.seen.update(psutil.Process(self.process.pid).children(recursive=True))
        return [process for process in self.seen if _alive(process)]

    def named(self, title: str) -> list[psutil.Process]:
        """The descendants with this in their command line."""
        found = []
        for process in self.descendants():
            with suppress(psutil.Error):
                found += [process] * (title in " ".join(process.cmdline()))
        return found

    def is_on_loopback(self) -> bool:
        """Whether it has sockets, and both ends of each are there."""
        processes = [psutil.Process(self.process.pid), *self.descendants()]
        ends = [end for p in processes for s in p.net_connections() for end in (s.laddr, s.raddr)]
        ips = [ip_address(end.ip.removeprefix("::ffff:")) for end in ends if end]
        return bool(ips) and all(ip.is_loopback for ip in ips)

    def wait_for(self, pattern: str) -> re.Match[str]:
        """Waits until standard output or standard error matches."""
        for _ in _polls(PATIENCE_SECONDS):
            ended = self.process.poll() is not None
            self.descendants()
            if match := re.search(pattern, self.stdout + self.stderr):
                return match
            if ended:
                break
        raise AssertionError(f"Never printed {pattern!r}:\n{self.stdout}{self.stderr}")

    def until(self, condition: Callable[[], object], pause: float = 0.1) -> None:
        for _ in _polls(PATIENCE_SECONDS, pause):
            if condition():
                return
            if self.process.poll() is not None:
                break
        raise AssertionError(f"It never came to that:\n{self.stdout}{self.stderr}")

    def wait(self) -> int:
        """The exit status."""
        for _ in _polls(PATIENCE_SECONDS):
            self.descendants()
            if self.process.poll() is not None:
                return self.process.returncode
        raise AssertionError(f"Never ended:\n{self.stdout}{self.stderr}")

    def stop(self, number: signal.Signals, group: bool = False) -> int:
        """Sends a signal and gives the exit status. A terminal sends Ctrl-C to the group."""
        self.descendants()
        (os.killpg if group else os.kill)(self.process.pid, number)
        return self.wait()

    def survivors(self) -> list[psutil.Process]:
        """The descendants that are still there some time after the command's end."""
        for _ in _polls(EXIT_SECONDS):
            if not self.descendants():
                break
        return self.descendants()


@contextmanager
def running(arguments: Sequence[str | Path], env: Mapping[str, str] = {}) -> Iterator[Command]:
    """Starts a command in its own process group. None of its processes outlives the block."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with (folder / "stdout").open("w") as stdout, (folder / "stderr").open("w") as stderr:
            process = subprocess.Popen(
                arguments,
                env={**os.environ, **env},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
                preexec_fn=_hear_the_terminal,
            )
        command = Command(process, folder)
        try:
            yield command
        finally:
            if process.poll() is None:
                command.stop(signal.SIGKILL)
            for survivor in command.survivors():
                with suppress(psutil.NoSuchProcess):
                    survivor.kill()


def _hear_the_terminal() -> None:
    """Tests that run in the background or under nohup would pass these on as ignored."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def _alive(process: psutil.Process) -> bool:
    try:
        ended = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process.is_running() and not ended
    except psutil.NoSuchProcess:
        return False


def _polls(seconds: float, pause: float = 0.1) -> Iterator[None]:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield
        time.sleep(pause)
