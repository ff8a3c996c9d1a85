"""`crs update`"""

from contextlib import ExitStack
from typing import Annotated

import typer

from ray_jobs.cli.arguments import (
    BundleArgument,
    ColumnOption,
    EncodingOption,
    OverwriteOption,
    RegisterOption,
    column_pairs,
)
from ray_jobs.cli.showing import show


def update(
    bundle: BundleArgument,
    catalog: Annotated[str, typer.Option(metavar="F", help="The whole current catalogue.")],
    out: Annotated[str, typer.Option(help="Where the new bundle goes: a folder or URI.")],
    column: ColumnOption = None,
    encoding: EncodingOption = "utf-8",
    allow_removals: Annotated[
        bool,
        typer.Option("--allow-removals", help="Accept what looks like a broken export."),
    ] = False,
    overwrite: OverwriteOption = False,
    register: RegisterOption = None,
) -> None:
    """Add, change and remove a bundle's items, without training.

    It reads the attributes and the headers that the bundle was prepared with.
    """
    from crs_core.bundle.changes import Changes
    from crs_core.bundle.folder import BUNDLE
    from crs_core.data.catalog_file import read_catalog_file
    from crs_core.data.report import Report
    from crs_core.errors import UserError
    from crs_core.places import Place
    from crs_core.storage import shown_as
    from ray_jobs.bundles import load
    from ray_jobs.order import check_lasting

    check_lasting(place := Place.of(out))
    BUNDLE.check_free(out, overwrite)
    before = load(bundle).bundle
    if not before.recommends:
        raise UserError(f"{shown_as(bundle)} has no recommender, and so no catalogue to update.")
    remembered, given = before.manifest["columns"], column_pairs(column)
    items, section = read_catalog_file(
        catalog, before.catalog.attributes, given, encoding, remembered
    )
    changes = Changes.between(before.catalog, items)
    show(Report({f"Catalogue: {catalog}": section}), changes)
    if not allow_removals:
        changes.check_losses()

    with ExitStack() as stack:
        if register:
            from ray_jobs.runtime import isolate

            isolate()
            from ray_jobs.registry import check_registry, register_published
            from ray_jobs.tracking import Tracker

            check_registry(register, tracker := Tracker.beside(place))
            run = stack.enter_context(tracker.started(place.name, {"updated_from": before.version}))
        from crs_core.bundle.updating import write_update

        with BUNDLE.publish(out, overwrite) as folder:
            write_update(folder, before, items, remembered | given)
        print(f"Wrote {shown_as(out)}")
        if register:
            print(f"Registered as {register_published(place, register, run)}.")
