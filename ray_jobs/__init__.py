"""The command line, and everything that runs on Ray but serving."""

from ray_jobs.bundles import load

__all__ = ["load"]
