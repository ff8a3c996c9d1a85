"""Fetches a public data set into a cache that holds whole files only."""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from crs_core.errors import UserError

PAUSES = (0.0, 1.0, 4.0)  # seconds before each attempt
_TIMEOUT = 30


def download(url: str, name: str, check: Callable[[Path], None]) -> Path:
    """`check` raises `UserError` for a broken file. It runs on cached copies too."""
    import pooch  # It is slow to import, and few runs need it.

    cache = Path(os.environ.get("CRS_CACHE") or pooch.os_cache("crs"))
    target = cache / name
    if target.exists():
        try:
            check(target)
        except UserError:
            target.unlink(missing_ok=True)
        else:
            return target
    cache.mkdir(parents=True, exist_ok=True)
    fetch = pooch.HTTPDownloader(timeout=_TIMEOUT, chunk_size=1 << 16)
    cause = ""
    for pause in PAUSES:
        time.sleep(pause)
        print(f"Downloading {url}", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix=".crs-", dir=cache) as scratch:
            part = Path(scratch, name)
            try:
                fetch(url, str(part), None)
                check(part)
            except UserError:
                cause = "what arrived was incomplete, or another file"
            except OSError as error:  # The errors of `requests` are among these.
                response = getattr(error, "response", None)
                cause = type(error).__name__ if response is None else f"HTTP {response.status_code}"
            else:
                return part.replace(target)
    raise UserError(
        f"Can't download {url} in {len(PAUSES)} attempts ({cause}). "
        "Try again, or fetch it yourself and put its path after the colon."
    )
