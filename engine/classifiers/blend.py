"""The blend: a weighted mean of its members' chances, each sharpened or softened first.

Both are learned from the members' answers on inner folds, by log loss, and so from training rows
alone. Priors pull the weights towards equal and the sharpness towards 1, so that few rows give a
plain mean and many let the best member lead.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.common.arrays import Array
from engine.model.model import Model
from engine.model.parts import log_scores, softmax
from engine.stats.sample import Sample

_PRIOR_ROWS = 10.0  # That speak for equal weights.
# Precisions of the logarithms of the sharpness: of their mean, and of each about it.
_MEAN_PRECISION, _OWN_PRECISION = 30.0, 20.0
_MOST_STEPS = 30
_LEAST_GAIN = 0.01  # Of log likelihood.


class InnerAnswers(NamedTuple):
    """A member's chances for training rows that it did not learn from."""

    probabilities: Array
    sample: Sample


class Mix(NamedTuple):
    weights: Array  # They add up to 1.
    sharpness: Array

    def of_probabilities(self, each: Sequence[Array]) -> Array:
        """Return what the blended Model would, given its members' own chances."""
        pairs = zip(each, self.sharpness, strict=True)
        sharpened = [softmax(sharpness * log_scores(own)) for own, sharpness in pairs]
        return np.tensordot(self.weights, sharpened, 1)

    def of_models(self, models: Sequence[Model]) -> Model:
        """Blend models that share their encoding, and each have one member."""
        offsets = np.zeros(len(models[0].classes))
        members = (
            replace(model.members[0].calibrated(np.r_[sharpness, offsets]), weight=float(weight))
            for model, weight, sharpness in zip(models, *self, strict=True)
        )
        return replace(models[0], members=tuple(members))


def learn_mix(answers: Sequence[InnerAnswers | None]) -> Mix:
    """Maximise the posterior, by Newton's method with the rows' scores for the information."""
    count = len(answers)
    known = [each for each in answers if each]
    if len(known) < count:
        return Mix(np.full(count, 1 / count), np.ones(count))
    sample = known[0].sample
    counts = sample.weighed(np.ones(len(sample))) * sample.one_vs_rest(0).kish_size / sample.total
    logs = np.array([log_scores(each.probabilities).T for each in known])
    logs -= logs.max(axis=1, keepdims=True)
    posterior = _Posterior(logs, sample.y_true, counts)
    now = np.zeros(2 * count)
    value, step = posterior.at(now)
    for _ in range(_MOST_STEPS):
        tried, next_step = posterior.at(now + step)
        if tried < value:
            step = step / 3
            continue
        now, gain, value, step = now + step, tried - value, tried, next_step
        if gain < _LEAST_GAIN:
            break
    return Mix(softmax(now[None, :count])[0], np.exp(now[count:]))


class _Posterior:
    """Its parameters are the logarithms of the weights, and then of the sharpness."""

    def __init__(self, logs: Array, y_true: Array, counts: Array) -> None:
        self._logs, self._counts = logs, counts  # Members by classes by rows.
        self._own_logs = logs[:, y_true, np.arange(len(y_true))]
        mean = np.full((len(logs), len(logs)), 1 / len(logs))
        self._precision = _MEAN_PRECISION * mean / len(logs)
        self._precision += _OWN_PRECISION * (np.eye(len(logs)) - mean)

    def at(self, parameters: Array) -> tuple[float, Array]:
        """Return the logarithm of the posterior, and the next step."""
        count = len(self._logs)
        weights, log_sharpness = softmax(parameters[None, :count])[0], parameters[count:]
        sharpness = np.exp(log_sharpness)[:, None]
        powers = np.exp(self._logs * sharpness[..., None])
        totals = powers.sum(axis=1)
        parts = weights[:, None] * np.exp(self._own_logs * sharpness) / totals + 1e-12
        chances = parts.sum(axis=0)
        credit = parts / chances
        surprise = self._own_logs - (powers * self._logs).sum(axis=1) / totals
        scores = np.vstack([credit - weights[:, None], credit * surprise * sharpness])
        pull = self._precision @ log_sharpness
        value = np.log(chances) @ self._counts + _PRIOR_ROWS * np.log(weights).mean()
        gradient = scores @ self._counts + np.r_[_PRIOR_ROWS * (1 / count - weights), -pull]
        information = (scores * self._counts) @ scores.T
        information[:count, :count] += _PRIOR_ROWS * np.diag(weights)
        information[count:, count:] += self._precision
        step = np.clip(np.linalg.solve(information, gradient), -1, 1)
        return float(value - pull @ log_sharpness / 2), step
