"""How inference shares the cores. Nothing here imports torch."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")

# Batches that are ranked at once. The rules need Python and the encoder doesn't, so one batch's
# rules run while another's texts are encoded.
OVERLAP = 2


def keep_torch_from_spinning() -> None:
    """Before torch is imported. Its idle threads would hold the cores that an export needs."""
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")


def overlapped(work: Callable[[Batch], Result], batches: Sequence[Batch]) -> Iterator[Result]:
    """As `map`, with `OVERLAP` batches under way."""
    if len(batches) < OVERLAP:
        yield from map(work, batches)
        return
    with ThreadPoolExecutor(OVERLAP) as threads:
        started = deque(threads.submit(work, batch) for batch in batches[:OVERLAP])
        for batch in batches[OVERLAP:]:
            result = started.popleft().result()
            started.append(threads.submit(work, batch))
            yield result
        yield from (each.result() for each in started)
