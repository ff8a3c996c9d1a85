"""Sweeps: Optuna suggests settings, Ray Tune runs them, and ASHA stops the weak ones early."""

from crs_core.storage import FolderFormat

SWEEP = FolderFormat("sweep", 1, "crs sweep")
