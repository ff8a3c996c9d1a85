"""Batches that overlap get the answers that they get alone."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import crs_core
from crs_core.encoding.memory import Memory
from crs_core.inference import pipeline
from crs_core.inference.schema import Query
from crs_core.inference.threads import OVERLAP, overlapped
from tests.toy import TITLES


@pytest.mark.parametrize("size", range(5))
def test_results_keep_their_order(size):
    assert list(overlapped(str, range(size))) == list(map(str, range(size)))


def test_little_is_done_for_a_caller_who_leaves():
    done = []
    results = overlapped(done.append, range(100))
    next(results), results.close()
    assert len(done) == OVERLAP + 1


def test_overlapping_batches_rank_as_single_requests_do(bundle, monkeypatch):
    monkeypatch.setattr(pipeline, "RANK_BATCH", 3)
    texts = [f"I {verb} my {title}" for title in TITLES.values() for verb in ("love", "hate") * 2]
    together, alone = crs_core.load(bundle), crs_core.load(bundle)
    together._ranker._model.encoder._memory = Memory(4, together._ranker._model.encoder.width)
    found = together.recommend_all([pipeline.make_query(Query, text) for text in texts])
    for text, answer in zip(texts, found, strict=True):
        expected = {item.id: item.score for item in alone.recommend(text).items}
        assert {item.id: item.score for item in answer.items} == pytest.approx(expected, rel=1e-4)


def test_a_key_that_two_threads_add_takes_no_others_row():
    memory, vectors = Memory(3, 1), {bytes([n]): np.array([n]) for n in range(5)}

    def use(key):
        memory.add({key: vectors[key]})
        return memory.find(vectors)

    with ThreadPoolExecutor(4) as threads:
        keys = [key for key in vectors for _ in range(2)] * 50
        for found in threads.map(use, keys):
            assert all(vector == vectors[key] for key, vector in found.items())
    assert len(memory.find(vectors)) == 3
