"""Only one run at a time works in a folder."""

import os
import secrets
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from crs_core.errors import UserError
from crs_core.places import Place

SECONDS_BETWEEN_BEATS = 2.0
# A holder that has been silent for this many beats is taken to be dead.
MISSED_BEATS = 10
LOCK, LEASE = HOLDS = ("lock", "lease.json")


@contextmanager
def held(place: Place, refusal: str) -> Iterator[None]:
    """The hold ends with the process, however that ends."""
    if not place.local:
        with _leased(place / LEASE, refusal):
            yield
        return
    try:
        lock = FileLock(place.local / LOCK).acquire(blocking=False)
    except Timeout:
        raise UserError(refusal) from None
    with lock:
        yield


@contextmanager
def _leased(lease: Place, refusal: str) -> Iterator[None]:
    """A store has no locks, so the holder keeps changing a file. No clocks are compared."""
    seen, me = lease.read_json(), secrets.token_hex(8)
    for _ in range(MISSED_BEATS if seen else 0):
        time.sleep(SECONDS_BETWEEN_BEATS)
        if lease.read_json() not in (seen, None):
            raise UserError(refusal)
    lease.write_json([me, 0])
    time.sleep(SECONDS_BETWEEN_BEATS)  # Of two that start together, the later writer wins.
    if lease.read_json() != [me, 0]:
        raise UserError(refusal)
    ended = threading.Event()
    heart = threading.Thread(target=_beat, args=(lease, me, ended), daemon=True)
    heart.start()
    try:
        yield
    finally:
        ended.set()
        heart.join()
        with suppress(OSError):
            if (lease.read_json() or [me])[0] == me:
                lease.remove()


def _beat(lease: Place, me: str, ended: threading.Event) -> None:
    beats = 0
    while not ended.is_set():
        with suppress(OSError):
            if (lease.read_json() or [me])[0] != me:
                print("Another run has taken over --out, so this one stops.", file=sys.stderr)
                os.kill(os.getpid(), signal.SIGTERM)
                return
            lease.write_json([me, beats := beats + 1])
        ended.wait(SECONDS_BETWEEN_BEATS)
