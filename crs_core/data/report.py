"""What `crs prepare` read, linked and left out."""

from dataclasses import dataclass, field


def printable(text: str) -> str:
    """One line with no control characters, since users' text must not drive the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def quote(text: str, width: int = 60) -> str:
    """Users' text as a message shows it."""
    return f'"{printable(text if len(text) <= width else text[: width - 1] + "…")}"'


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


@dataclass
class Report:
    sections: dict[str, Section] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)

    def section(self, heading: str) -> Section:
        return self.sections.setdefault(heading, Section())

    def __str__(self) -> str:
        lines = []
        for heading, section in self.sections.items():
            lines += [heading, *(f"  {line}" for line in section.lines)]
            for what, note in section.notes.items():
                lines.append(f"  {what}: {note.count:,}, such as {note.example}")
        return "\n".join(map(printable, lines))
