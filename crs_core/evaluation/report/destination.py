"""Where the page goes."""

import tempfile

from pyarrow import fs

from crs_core.errors import UserError
from crs_core.places import Location, Place
from crs_core.storage import shown_as


def report_place(location: Location) -> Place:
    """Refuses a place that can't or shouldn't be written, so that no work is done in vain."""
    place, shown = Place.of(location), shown_as(location)
    if place.kind == fs.FileType.Directory:
        raise UserError(f"--report: {shown} is a folder. Give a file's name, such as report.html.")
    if place.exists() and not place.name.lower().endswith((".html", ".htm")):
        raise UserError(f"--report: {shown} exists and is not an .html file. Choose another name.")
    if place.local:
        above = next(parent for parent in place.local.parents if parent.exists())
        try:
            tempfile.TemporaryFile(dir=above).close()
        except OSError as error:
            raise UserError(f"--report: can't write in {above}: {error.strerror}.") from None
    return place
