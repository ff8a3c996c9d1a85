"""A replica's batches, without Ray."""

import asyncio
import logging
from threading import Barrier, Event

from crs_core.errors import UserError
from serve_app.batches import Batcher
from serve_app.failures import Failure, logger

BROKEN = Failure(500, "The model failed on this request with KeyError.")


def shout(texts, wanted):
    yield from ((row, f"{text}.") for row, text in enumerate(texts))
    if "mistake" in texts:
        raise UserError("Mend it.")
    if any(text.startswith("private") for text in texts):
        raise KeyError(texts)
    yield from ((row, [text.upper()]) for row, text in enumerate(texts))


async def collected(outputs):
    return [output async for output in outputs]


def together(calls, size=8, threads=1):
    """Each call's outputs, and the batches' sizes. The first call starts alone."""

    async def run():
        batcher = Batcher(size, threads)
        outputs = await asyncio.gather(*(collected(batcher.outputs(*call)) for call in calls))
        return outputs, batcher.new_sizes()

    return asyncio.run(run())


def test_failures_stay_with_their_requests_and_out_of_the_log(caplog, monkeypatch):
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    with caplog.at_level(logging.ERROR, logger.name):
        outputs, sizes = together([(shout, t) for t in ("a", "b", "private words", "mistake")])

    assert sizes == [1, 3]
    assert outputs == [
        ["a.", ["A"]],
        ["b.", ["B"]],
        ["private words.", BROKEN],
        ["mistake.", Failure(422, "Mend it.")],
    ]
    assert "in shout" in caplog.text
    assert "private words" not in caplog.text


def test_a_reply_that_changes_on_its_second_run_is_not_patched_together():
    def fickle(texts, wanted):
        return shout([text * len(texts) for text in texts[:1]] + texts[1:], wanted)

    outputs, _ = together([(fickle, text) for text in ("a", "b", "mistake")])
    assert (outputs[1][0], outputs[1][1].status) == ("bb.", 500)


def test_a_batch_has_one_model_and_a_limit():
    def count(texts, wanted):
        return [(row, [len(texts)]) for row in range(len(texts))]

    outputs, sizes = together([(shout, "a"), (count, "b")] * 4, size=3)
    assert sizes == [1, 3, 3, 1]
    assert [each[-1] for each in outputs] == [["A"], [3]] * 3 + [["A"], [1]]


def test_as_many_batches_run_at_once_as_there_are_threads():
    both = Barrier(2, timeout=30)

    def meet(texts, wanted):
        both.wait()
        return [(row, [text]) for row, text in enumerate(texts)]

    outputs, sizes = together([(meet, text) for text in "abcdef"], size=2, threads=2)
    assert (outputs, sizes) == ([[[text]] for text in "abcdef"], [1, 1, 2, 2])


def test_a_request_that_has_left_is_not_run_or_not_wanted():
    seen, left = [], Event()

    def slow(texts, wanted):
        left.wait()
        seen.extend((text, wanted(row)) for row, text in enumerate(texts))
        return [(row, [text]) for row, text in enumerate(texts) if wanted(row)]

    async def run():
        batcher = Batcher(8)
        tasks = [asyncio.create_task(collected(batcher.outputs(slow, text))) for text in "abc"]
        await asyncio.sleep(0)
        for task in tasks[:2]:
            task.cancel()
        await asyncio.wait(tasks[:2])
        left.set()
        return await tasks[2]

    assert asyncio.run(run()) == [["c"]]
    assert seen == [("a", False), ("c", True)]
