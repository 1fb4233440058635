"""Keeps each classifier that has been fitted on all rows, so that it is fitted only once."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.validation.plan import Plan
from engine.validation.run import Result

if TYPE_CHECKING:
    from engine.prediction.trained_model import TrainedModel

_POLL_SECONDS = 0.05


class ModelCache:
    """Any thread may ask it. One that asks for a model that is being fitted waits for that fit."""

    def __init__(self, size: int | None = None) -> None:
        """It keeps the `size` models that were last asked for, or else all of them."""
        self._size = size
        self._models: dict[Result, tuple[Plan, TrainedModel]] = {}
        self._fitting: WeakKeyDictionary[Result, threading.Lock] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def __contains__(self, result: Result) -> bool:
        return result in self._models

    def clear(self) -> None:
        with self._lock:
            self._models = {}

    def get(self, analysis: Analysis, key: str, pool: Pool, control: Control) -> TrainedModel:
        """Return the model of the result `key`. A new threshold only gives it a new card."""
        from engine.prediction import trained_model  # It loads Arrow.

        result, plan = analysis.evaluations[key].result, analysis.run.plan
        with self._alone_with(result, control):
            carded_for, model = self._models.get(result, (None, None))
            if model is None or not model.suits(analysis):
                model = trained_model.fit(analysis, key, pool, control)
            elif carded_for != plan:
                model = model.read_as(analysis, key)
            self._keep(result, plan, model)
        return model

    @contextmanager
    def _alone_with(self, result: Result, control: Control) -> Iterator[None]:
        with self._lock:
            lock = self._fitting.setdefault(result, threading.Lock())
        while not lock.acquire(timeout=_POLL_SECONDS):
            control.check()
        try:
            yield
        finally:
            lock.release()

    def _keep(self, result: Result, plan: Plan, model: TrainedModel) -> None:
        with self._lock:
            self._models.pop(result, None)
            self._models[result] = plan, model
            if self._size is not None and len(self._models) > self._size:
                del self._models[next(iter(self._models))]
