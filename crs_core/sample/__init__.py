"""A small model-written catalogue and chats."""

from importlib import resources

from crs_core.data.prepare import Sources, prepare
from crs_core.places import Location


def prepare_sample(out: Location) -> None:
    """Replaces a dataset that is there."""
    with resources.as_file(resources.files(__name__)) as sample:
        sources = Sources(
            catalog=str(sample / "catalog.csv"),
            attributes=("genre", "director", "star"),
            chats=[str(sample / "chats.csv")],
            requests=[str(sample / "requests.csv")],
            explanations=[str(sample / "explanations.jsonl")],
        )
        prepare(sources, out, overwrite=True)


def sample_conversation() -> list[str]:
    """A user's messages, to show a bundle off."""
    return (resources.files(__name__) / "conversation.txt").read_text("utf-8").splitlines()
