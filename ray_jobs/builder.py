"""The application that `serve deploy serve.yaml` builds."""

import ray
from pydantic import ConfigDict
from ray import serve

from crs_core.storage import shown_as
from ray_jobs.serving import checked
from serve_app.application import application, checked_key
from serve_app.releases import Release
from serve_app.sizing import Sizing

HEAD = {"node:__internal_head__": 0.001}


class Arguments(Sizing):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    bundle: str
    # Never read: Serve builds again only if an argument has changed.
    revision: str = ""


def build(arguments: Arguments) -> serve.Application:
    """An error here leaves the running application as it is."""
    release, key = ray.get(_read.remote(arguments.bundle))
    return application(release, arguments, key)


@ray.remote(num_cpus=0, resources=HEAD, max_calls=1)
def _read(bundle: str) -> tuple[Release, bytes | None]:
    """Serve builds on any node. Only the head needs the bundle and the key."""
    key = checked_key()
    with checked(bundle) as opened:
        return Release.of(opened, shown_as(bundle)), key
