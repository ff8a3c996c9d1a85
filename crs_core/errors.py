"""The one kind of error that is shown without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(Exception):
    """A mistake that the user can mend. The message names the cause and the fix."""


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the closest known word, or else lists them all."""
    choices = sorted(known)
    if close := get_close_matches(word, choices, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"The choices are: {', '.join(choices) or 'none'}."
