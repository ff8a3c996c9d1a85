"""The catalogue's popularity column, on the scale of mentions in chats."""

import numpy as np

from crs_core.data.records import Catalog

# The column weighs as much as this many mentions of the average item.
MENTIONS = 3.0


def prior_mentions(catalog: Catalog) -> np.ndarray:
    """[items]. An item with no figure gets the median, and with no column all are zero."""
    figures = np.array([item.popularity for item in catalog.items], dtype=float)
    if not (figures > 0).any():
        return np.zeros(len(catalog))
    # Undamped, a best-seller would outrank the item that a request describes.
    figures = np.nan_to_num(figures**0.5, nan=np.nanmedian(figures**0.5))
    return MENTIONS * figures / figures.mean()
