"""A paper's recipe, ablations and baselines: trained, scored, and set beside its own figures."""

from crs_core.storage import FolderFormat

REPRODUCTION = FolderFormat("reproduction", 1, "crs reproduce")
