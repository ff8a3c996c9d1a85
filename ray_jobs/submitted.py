"""What differs in a job that `ray job submit` has started."""

import json
import os
from pathlib import Path
from typing import Any

from crs_core.places import Place


def job_environment() -> dict[str, Any]:
    """The job's runtime environment. Empty outside a job."""
    config = json.loads(os.environ.get("RAY_JOB_CONFIG_JSON_ENV_VAR", "{}"))
    return dict(config.get("runtime_env") or {})


def is_discarded(place: Place) -> bool:
    """Whether it lies in the job's copy of its working folder."""
    copied = bool(job_environment().get("working_dir"))
    return bool(copied and place.local and place.local.is_relative_to(Path.cwd().resolve()))
