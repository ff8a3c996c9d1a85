"""`crs`, with a generator that a test can watch, hold up and break, through a request's text."""

import os
import time
from pathlib import Path

from serve_app.deployments import Generator


class Scripted(Generator):
    def load(self, bundle):
        real, folder = super().load(bundle), Path(os.environ["SCRIPT_FOLDER"])

        def note(event, text):
            with (folder / "journal").open("a") as journal:
                print(event, os.getpid(), text, file=journal)

        def stream(briefs, wanted):
            texts = [brief.messages[-1].content for brief in briefs]
            for text in texts:
                note("started", text)
            held = [row for row, text in enumerate(texts) if text.startswith("hold")]
            while (folder / "hold").exists() and any(map(wanted, held)):
                time.sleep(0.01)
            for row in held:
                note("kept" if wanted(row) else "dropped", texts[row])
            if any(text.startswith("break") for text in texts):
                raise KeyError(texts)
            yield from real(briefs, wanted)

        return stream


def main():
    from ray_jobs import cli
    from serve_app import application

    application.Generator = Scripted
    cli.main()
