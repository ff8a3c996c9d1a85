"""What `crs prepare` read, linked and left out."""

from collections import Counter
from dataclasses import dataclass, field

LISTED = 8


def printable(text: str) -> str:
    """One line with no control characters, since users' text must not drive the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def quote(text: str, width: int = 60) -> str:
    """Users' text as a message shows it."""
    return f'"{printable(text if len(text) <= width else text[: width - 1] + "…")}"'


def commonest(counts: Counter[str]) -> str:
    return ", ".join(f"{quote(text, 40)} {count:,}" for text, count in counts.most_common(LISTED))


@dataclass
class Note:
    """Something that happened `count` times, and the first case of it."""

    example: str
    count: int = 0


@dataclass
class Section:
    """One input's part of the report."""

    lines: list[str] = field(default_factory=list)
    notes: dict[str, Note] = field(default_factory=dict)

    def note(self, what: str, example: str) -> None:
        self.notes.setdefault(what, Note(example)).count += 1

    def shown(self) -> list[str]:
        notes = (f"{what}: {n.count:,}, such as {n.example}" for what, n in self.notes.items())
        return [printable(line) for line in (*self.lines, *notes)]


@dataclass
class Report:
    sections: dict[str, Section] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)

    def section(self, heading: str) -> Section:
        return self.sections.setdefault(heading, Section())

    def __str__(self) -> str:
        lines = []
        for heading, section in self.sections.items():
            lines += [printable(heading), *(f"  {line}" for line in section.shown())]
        return "\n".join(lines)
