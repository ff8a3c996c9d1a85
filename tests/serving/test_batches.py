"""A request that breaks the model fails alone."""

import asyncio
import logging

from crs_core.errors import UserError
from serve_app.batches import BatchRunner, Failure, logger


def shout(texts):
    if "mistake" in texts:
        raise UserError("Mend it.")
    if any(text.startswith("private") for text in texts):
        raise KeyError(texts)
    return [text.upper() for text in texts]


def test_failures_stay_with_their_requests_and_out_of_the_log(caplog, monkeypatch):
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    with caplog.at_level(logging.ERROR, logger.name):
        outcomes = asyncio.run(BatchRunner(shout).run(["a", "private words", "mistake", "b"]))

    assert outcomes == [
        "A",
        Failure(500, "The model failed on this request with KeyError."),
        Failure(422, "Mend it."),
        "B",
    ]
    assert "in shout" in caplog.text
    assert "private words" not in caplog.text
