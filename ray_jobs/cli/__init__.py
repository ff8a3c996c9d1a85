"""The `crs` command. Each verb imports what it needs when it runs, so that help is quick."""

import gc
import sys
import warnings

import typer

from crs_core.errors import UserError
from ray_jobs.cli.chat import chat
from ray_jobs.cli.demo import demo
from ray_jobs.cli.doctor import doctor
from ray_jobs.cli.evaluate import evaluate
from ray_jobs.cli.prepare import prepare
from ray_jobs.cli.recommend import recommend
from ray_jobs.cli.reproduce import reproduce
from ray_jobs.cli.serve import serve
from ray_jobs.cli.sweep import sweep
from ray_jobs.cli.train import train
from ray_jobs.cli.update import update

app = typer.Typer(
    help="Turn a catalogue and chats into a chat endpoint that recommends and says why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
VERBS = (prepare, train, sweep, evaluate, reproduce, update, recommend, chat, serve, doctor, demo)
for verb in VERBS:
    app.command()(verb)


def main() -> None:
    gc.set_threshold(50_000)  # Imports make millions of objects that last, and 700 is the default.
    # From torch 2.14, importing PyG shows this, and a user can do nothing about it.
    warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")
    try:
        app(prog_name="crs")
    except (UserError, OSError) as error:
        sys.exit(f"Error: {error}")
    finally:
        gc.freeze()  # Or leaving would search them all once more.
