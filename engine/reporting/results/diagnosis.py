"""Plain readings of fit: over-fitting, under-fitting, or near the data's limit."""

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS
from engine.common import words
from engine.common.arrays import Array, defined_mean
from engine.common.table import Table, table_of
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.stats.metrics import ACCURACY, AUC, METRICS, Metric
from engine.validation.studies.study import Study

OVER, UNDER, LIMIT = "Over-fitting", "Under-fitting", "Near the data's limit"
_BEHIND, _WIDE_GAP = 0.015, 0.08


def _fitted(analysis: Analysis) -> list[Evaluation]:
    return [each for each in analysis.ranked if each.result.source == "fitted"]


def diagnosis_metric(analysis: Analysis) -> Metric:
    """AUC, until it is so near 1 that only accuracy still tells the classifiers apart."""
    top = max((each.value(AUC) for each in _fitted(analysis)), default=0.0)
    return AUC if top < 0.995 and analysis.metric is not ACCURACY else ACCURACY


def diagnose(analysis: Analysis, evaluation: Evaluation) -> tuple[str, str]:
    """A reading, and the next step."""
    entry, metric = evaluation.result.classifier, diagnosis_metric(analysis)
    assert entry is not None
    held_out = {each: each.plain_value(metric) for each in _fitted(analysis)}
    own, top = held_out[evaluation], max(held_out.values())
    training = evaluation.training_value(metric.key)
    gap, behind = training - own, top - own
    level = [each for each, value in held_out.items() if top - value <= _BEHIND]
    if not analysis.has_signal:
        if gap > _WIDE_GAP:
            return OVER, "It learns noise by heart. Only better columns or more rows can help."
        return "Nothing to fit", "No classifier finds a pattern. Try other columns, or more rows."
    above_best = training > top + min(_BEHIND, (1 - top) / 2)
    # Another classifier is named only where this run shows it to be better.
    best = max(held_out, key=held_out.__getitem__)
    instead = f" Or take {analysis.name(best)}, which did better." if behind > _BEHIND else ""
    # A forest knows its training rows by heart, so its gap only counts when it also falls behind.
    if (gap > _WIDE_GAP and not entry.memorises) or (behind > _BEHIND and above_best):
        return OVER, entry.too_flexible + instead
    settings = dict(evaluation.result.settings)
    at_simplest = entry.family == "trees" and settings.get(entry.complexity) == entry.ladder[0]
    if behind > _BEHIND and training > top - behind / 2:
        step = "Tuning may help a little." if entry.settings else entry.too_stiff
        return "A little behind", step + instead
    if behind > _BEHIND or (at_simplest and own < 0.97 and len(_families(level)) < 2):
        return UNDER, entry.too_stiff + instead
    if len(_families(level)) >= 3:
        return LIMIT, "Very different classifiers tie. New columns may help."
    if len(_families(list(held_out))) < 2:
        return (
            "No sign of over-fitting",
            "Run other classifiers too, to see whether more can be had.",
        )
    return (
        "Fits well",
        "See the learning curve: more rows may help.",
    )


def _families(evaluations: list[Evaluation]) -> set[str]:
    return {each.result.classifier.family for each in evaluations if each.result.classifier} - {
        "blend"
    }


def diagnosis_table(analysis: Analysis) -> Table:
    metric = diagnosis_metric(analysis)
    name = words.mid_sentence(metric.name)
    return table_of(
        "Training score beside held-out score",
        ["Classifier", (f"Training {name}", metric.show), (f"Held-out {name}", metric.show),
         "Reading", "Next step"],
        [
            (analysis.name(each), each.training_value(metric.key), each.plain_value(metric),
             *diagnose(analysis, each))
            for each in _fitted(analysis)
        ],
    )  # fmt: skip


def means(scores: tuple[tuple[float | None, ...], ...]) -> Array:
    return defined_mean(np.array(scores, float), 1)


def sound_stretch(study: Study) -> tuple[int, int, int]:
    """On a complexity curve: the first point that is as good as the best, the best, the last."""
    held_out = np.nan_to_num(means(study.held_out))
    best = int(held_out.argmax())
    good = np.flatnonzero(held_out >= held_out[best] - max(0.002, 0.04 * (1 - held_out[best])))
    return int(good[0]), best, int(good[-1])


def complexity_reading(study: Study) -> str:
    setting = CLASSIFIERS[study.choice.classifier].setting(study.setting)
    best = sound_stretch(study)[1]
    score = METRICS[study.metric].show(means(study.held_out)[best])
    folds = f"{len(study.held_out[best])} of the folds"
    return (
        f"The held-out score peaks at {words.mid_sentence(setting.name)} "
        f"{setting.show(study.points[best])} ({score} over {folds}). A value picked here flatters "
        "the score, since the same rows chose it; automatic tuning does not."
    )


def learning_reading(study: Study) -> str:
    """By the gain from half of the rows to all of them, fold by fold."""
    scores, sizes = np.array(study.held_out, float), np.array(study.points, float)
    half = int(np.argmin(np.abs(sizes[:-1] - sizes[-1] / 2)))
    gains = scores[-1] - scores[half]
    gains = gains[~np.isnan(gains)]
    if not len(gains):
        return "The folds are too small to tell whether more rows would help."
    gain, room = gains.mean(), 1 - means(study.held_out)[-1]
    doubt = gains.std(ddof=1) / np.sqrt(len(gains)) if len(gains) > 1 else 0.0
    change = (
        f"going from {sizes[half]:,.0f} to {sizes[-1]:,.0f} rows changed the held-out "
        f"{words.mid_sentence(METRICS[study.metric].name)} by {gain:+.3f}"
    )
    if gain < max(0.002, min(0.005, 0.1 * room)):
        return f"More rows are unlikely to help much: {change}."
    if gain < 2 * doubt:
        return f"More rows may help, but the folds disagree: {change}."
    return f"More rows would be likely to help: {change}, and it is still rising."
