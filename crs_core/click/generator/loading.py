"""A bundle's CLICK generator, ready to write."""

from crs_core.bundle.folder import Bundle
from crs_core.click.generator.model import Generator
from crs_core.click.generator.writer import ClickWriter
from crs_core.grounding.records import Writer
from crs_core.inference.device import best_device


def load_writer(bundle: Bundle) -> Writer:
    return ClickWriter(Generator.load(bundle.folder, bundle.recipe).to(best_device()))
