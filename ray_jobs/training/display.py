"""Progress on standard error: a line that is redrawn on a terminal, and plain lines in a log."""

import time
from datetime import timedelta

from rich.console import Console
from rich.control import Control
from rich.segment import ControlType

from ray_jobs.training.events import Event

SECONDS_BETWEEN_LINES = 30


class Display:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._phase = ("", "")
        self._started = self._printed = 0.0
        self._first = 0

    def say(self, text: str) -> None:
        self._erase()
        self._console.print(text, soft_wrap=True)

    def show(self, event: Event) -> None:
        figures = "  ".join(f"{name} {value:.2f}" for name, value in event.metrics.items())
        if event.phase == "note":
            self._phase = ("", "")  # It may tell of a pause, which would spoil the time left.
            self.say(f"{event.stage}: {event.text}" if event.stage else event.text)
        elif event.phase == "validation":
            self.say(f"{event.stage}: validation at step {event.done}  {figures}".rstrip())
        elif event.phase != "saved":
            self._progress(event, figures)

    def _progress(self, event: Event, figures: str) -> None:
        now = time.monotonic()
        if self._phase != (event.stage, event.phase):
            self._phase, self._started, self._first = (event.stage, event.phase), now, event.done
            self._printed = now - SECONDS_BETWEEN_LINES + 3
        if event.done == self._first:
            return
        left = (now - self._started) / (event.done - self._first) * (event.total - event.done)
        where = f"step {event.done}/{event.total}"
        if event.phase == "encoding":
            where = f"encoding text {event.done / event.total:.0%}"
        line = f"{event.stage}: {where}, {timedelta(seconds=round(left))} left  {figures}".rstrip()
        if self._console.is_terminal:
            self._erase()
            self._console.print(line, end="", no_wrap=True, overflow="crop")
        elif now - self._printed >= SECONDS_BETWEEN_LINES:
            self._printed = now
            self.say(line)

    def _erase(self) -> None:
        self._console.control(Control(ControlType.CARRIAGE_RETURN, (ControlType.ERASE_IN_LINE, 2)))
