import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.common.errors import Cancelled
from engine.jobs.control import Control
from engine.prediction import trained_model
from engine.prediction.model_cache import ModelCache
from tests.support import InProcess, analysed, people, rethought

KEYS = ("logistic", "naive-bayes", "tree")


@pytest.fixture(scope="module")
def analysis(pool):
    return analysed(pool, people(), KEYS)


def get(cache, analysis, key, control=None):
    return cache.get(analysis, key, InProcess(), control or Control())


def test_another_positive_class_keeps_the_fit_and_changes_the_card(analysis):
    cache = ModelCache()
    first = get(cache, analysis, "logistic")
    second = get(cache, rethought(analysis, positive="No"), "logistic")
    assert second.model.members is first.model.members
    assert (first.model.positive, second.model.positive) == (1, 0)
    assert second.card.scores["sensitivity"] == first.card.scores["specificity"]


def test_the_model_that_was_asked_for_longest_ago_makes_room(analysis):
    cache = ModelCache(2)
    for key in ("logistic", "naive-bayes", "logistic", "tree"):
        get(cache, analysis, key)
    assert [key for key in KEYS if analysis.evaluations[key].result in cache] == [
        "logistic",
        "tree",
    ]


def test_a_second_asker_waits_for_the_fit_and_can_cancel(analysis, monkeypatch):
    started, gate, fit = threading.Event(), threading.Event(), trained_model.fit

    def held_fit(*arguments):
        started.set()
        assert gate.wait(60)
        return fit(*arguments)

    monkeypatch.setattr(trained_model, "fit", held_fit)
    cache, cancelled = ModelCache(), Control()
    cancelled.cancel()
    with ThreadPoolExecutor(2) as threads:
        both = [threads.submit(get, cache, analysis, "tree") for _ in range(2)]
        assert started.wait(60)
        with pytest.raises(Cancelled):
            get(cache, analysis, "tree", cancelled)
        gate.set()
        assert both[0].result() is both[1].result()
