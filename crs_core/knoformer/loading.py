"""A bundle's Knoformer, ready to write."""

from crs_core.bundle.folder import Bundle
from crs_core.grounding.records import Writer
from crs_core.inference.device import best_device
from crs_core.knoformer.model import Knoformer


def load_writer(bundle: Bundle) -> Writer:
    device = best_device()
    return Knoformer.load(bundle.folder, bundle.recipe, bundle.int8_on(device.type)).to(device)
