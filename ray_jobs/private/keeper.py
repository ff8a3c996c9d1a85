"""Starts the head, waits for the command to end, and leaves nothing behind."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil


def others_in_session() -> list[psutil.Process]:
    """Ray's workers change their process group and may lose their parent, but keep the session."""
    found = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if pid != os.getpid() and os.getsid(pid) == os.getpid():
                process = psutil.Process(pid)
                # A zombie holds its ports until its other threads have gone too.
                if process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                    found.append(process)
    return found


def keep(folder: str, cpus: str) -> None:
    # A supervisor may send SIGTERM to every process at once.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        subprocess.Popen(
            [sys.executable, "-m", "ray_jobs.private.head", folder, cpus], stdin=subprocess.DEVNULL
        )
        # The command then sees the end of the pipe if the head dies before giving its address.
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        sys.stdin.readline()
    finally:
        # The cluster holds nothing worth saving, and a worker inside torch would not stop if asked.
        while processes := others_in_session():
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            time.sleep(0.02)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    keep(*sys.argv[1:])
