"""The manifest that makes a folder of files a bundle."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from crs_core.bundle.folder import BUNDLE
from crs_core.storage import digest


def seal(folder: Path, manifest: dict[str, Any]) -> None:
    """Adds the files' digests, and the version that follows from them and the recipe."""
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    for path in paths:  # safetensors lets only the owner read, and a server may be another user.
        shutil.copymode(folder / "usage.json", path)
    files = {path.relative_to(folder).as_posix(): digest(path) for path in paths}
    version = hashlib.sha256(json.dumps([files, manifest["recipe"]]).encode()).hexdigest()[:12]
    BUNDLE.write_manifest(folder, {"version": version, **manifest, "files": files})
