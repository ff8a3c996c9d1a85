"""Reports on standard output."""

import sys


def show(*reports: object) -> None:
    """A title that the terminal can't show must not fail the run."""
    shown = sys.stdout.encoding
    for report in reports:
        print(str(report).encode(shown, "backslashreplace").decode(shown), flush=True)
