"""Mends held-out chances that are far off, and says where each class's threshold starts.

Both are settled from a classifier's held-out predictions, and so need no further fitting.
"""

from typing import NamedTuple

import numpy as np

from engine.classifiers.calibration import fit_calibration
from engine.common.arrays import Array, draw_rows
from engine.model.parts import calibrated, log_scores
from engine.stats.metrics import AUC
from engine.stats.sample import Sample
from engine.validation.folds import TestDesign

_MOST_ROWS = 20_000  # That a calibration is fitted on.
_MOST_PARTS = 10
_LEAST_AUC = 0.55  # Below it there is no signal whose strength could be misstated.
_MOST_SHARPNESS = 1.5  # Chances are far off if their log-odds need stretching or shrinking by this,
_MOST_SHIFT = 0.05  # or if they would move by this much on average.
_DEVIANCE_PER_PARAMETER = 6.0  # With two classes, chance gives that much once in 400 times.
_LEAST_FOUND = 0.1
_HALF = 0.5


class Recalibrated(NamedTuple):
    predictions: Array
    calibration: tuple[float, ...]  # For the final model. Empty where the chances were sound.


def are_far_off(probabilities: Array, sample: Sample) -> bool:
    return _needed_calibration(probabilities, sample) is not None


def recalibrate(probabilities: Array, design: TestDesign) -> Recalibrated:
    """Apply Platt's scaling if it is needed: to each fold, as the other folds would have it.

    A repeat with a single fold is scaled as a whole, which leaves its ranking as it is.
    """
    overall = _needed_calibration(probabilities, design.sample)
    if overall is None:
        return Recalibrated(probabilities, ())
    scores, folds = log_scores(probabilities), design.folds
    mended = calibrated(scores, overall)
    repeats, parts = folds.repeat[folds.fold_of], folds.fold_of % _MOST_PARTS
    for repeat in range(folds.repeats):
        in_repeat = repeats == repeat
        for part in np.unique(parts[in_repeat]):
            others = np.flatnonzero(in_repeat & (parts != part))
            if len(others):
                others = others[draw_rows(len(others), _MOST_ROWS)]
                sample = design.sample.one_test(others)
                calibration = fit_calibration(scores[others], sample, near=overall)
                own = in_repeat & (parts == part)
                mended[own] = calibrated(scores[own], calibration)
    return Recalibrated(mended, tuple(overall.tolist()))


def _needed_calibration(probabilities: Array, sample: Sample) -> Array | None:
    """Return the calibration, if it is both large and more than chance by the likelihood ratio."""
    entries = draw_rows(len(sample), _MOST_ROWS)
    drawn, before = sample.one_test(entries), probabilities[entries]
    if not AUC.of_probabilities(drawn, before) >= _LEAST_AUC:
        return None
    scores = log_scores(before)
    calibration = fit_calibration(scores, drawn)
    after = calibrated(scores, calibration)
    is_stretched = abs(np.log(calibration[0])) >= np.log(_MOST_SHARPNESS)
    shift = drawn.mean(np.abs(after - before).sum(axis=1)) / 2
    own_class = np.arange(len(drawn)), drawn.y_true
    gain = drawn.mean(log_scores(after)[own_class] - scores[own_class])
    deviance = 2 * gain * min(sample.effective_size, sample.one_vs_rest(0).kish_size, len(drawn))
    is_real = deviance >= _DEVIANCE_PER_PARAMETER * sample.n_classes
    return calibration if is_real and (is_stretched or shift >= _MOST_SHIFT) else None


def starting_thresholds(probabilities: Array, sample: Sample) -> tuple[float, ...]:
    """Return a threshold for each of two classes, for when that is the positive one.

    It is one half or, where that would find under a tenth of the class, the class's share.
    """
    if sample.n_classes != 2:
        return ()
    thresholds = []
    for code, share in enumerate(sample.class_shares):
        own = sample.y_true == code
        finds_few = (
            share > 0 and sample.take(own).mean(probabilities[own, code] >= _HALF) < _LEAST_FOUND
        )
        thresholds.append(min(float(f"{share:.2g}"), _HALF) if finds_few else _HALF)
    return tuple(thresholds)
