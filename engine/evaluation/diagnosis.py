"""Whether a classifier over-fits, under-fits, or is near the limit of the data."""

from typing import Literal, NamedTuple

from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.stats.metrics import ACCURACY, AUC, Metric

Fit = Literal[
    "fits-noise",
    "no-pattern",
    "over-fits",
    "a-little-behind",
    "under-fits",
    "at-limit",
    "unrivalled",  # No other family of classifier was run.
    "fits-well",
]
_BEHIND = 0.015  # A held-out score this far below the best is behind it.
_WIDE_GAP = 0.08  # Between the training and the held-out score.
_CROWDED_AUC = 0.995
_LITTLE_TO_GAIN = 0.97


class Diagnosis(NamedTuple):
    fit: Fit
    training: float
    held_out: float
    better: Evaluation | None = None  # Another classifier, only if this run shows it to be better.


def diagnosis_metric(analysis: Analysis) -> Metric:
    """Return AUC, until it is so near 1 that only accuracy still tells the classifiers apart."""
    top = max((each.value(AUC) for each in analysis.fitted), default=0.0)
    return AUC if top < _CROWDED_AUC and analysis.metric is not ACCURACY else ACCURACY


def diagnose(analysis: Analysis, evaluation: Evaluation) -> Diagnosis:
    result, metric = evaluation.result, diagnosis_metric(analysis)
    entry = result.classifier
    assert entry is not None
    held_out = {each: each.value_at_default_threshold(metric) for each in analysis.fitted}
    best = max(held_out, key=held_out.__getitem__)
    own, top = held_out[evaluation], held_out[best]
    training = result.train_auc if metric is AUC else result.train_accuracy
    has_wide_gap, behind = training - own > _WIDE_GAP, top - own
    if not analysis.has_signal:
        return Diagnosis("fits-noise" if has_wide_gap else "no-pattern", training, own)

    is_behind = behind > _BEHIND
    trains_above_best = training > top + min(_BEHIND, (1 - top) / 2)
    n_level = _count_families([each for each, value in held_out.items() if top - value <= _BEHIND])
    is_shallowest_tree = (
        entry.family == "trees" and dict(result.settings).get(entry.complexity) == entry.ladder[0]
    )
    fit: Fit
    # A forest knows its training rows by heart, so its gap only counts when it also falls behind.
    if (has_wide_gap and not entry.memorises) or (is_behind and trains_above_best):
        fit = "over-fits"
    elif is_behind and training > top - behind / 2:
        fit = "a-little-behind"
    elif is_behind or (is_shallowest_tree and own < _LITTLE_TO_GAIN and n_level < 2):
        fit = "under-fits"
    elif n_level >= 3:
        fit = "at-limit"
    elif _count_families(analysis.fitted) < 2:
        fit = "unrivalled"
    else:
        fit = "fits-well"
    return Diagnosis(fit, training, own, best if is_behind else None)


def _count_families(evaluations: list[Evaluation]) -> int:
    classifiers = (each.result.classifier for each in evaluations)
    return len({entry.family for entry in classifiers if entry and not entry.members})
