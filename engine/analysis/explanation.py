"""What the selected classifier goes by, in a sentence or two."""

import numpy as np

from engine.analysis.analysis import Analysis
from engine.analysis.evaluation import Evaluation
from engine.analysis.labels import column_title
from engine.common import words
from engine.common.arrays import defined_mean
from engine.studies.study import Study


def explanation(
    analysis: Analysis, chosen: Evaluation, importance: Study | None
) -> tuple[str, str]:
    """The answer, and what to know about it."""
    name = analysis.name(chosen)
    wrong = words.percent(1 - np.trace(chosen.confusion) / chosen.confusion.sum())
    if chosen.is_baseline:
        return "The baseline goes by no column.", f"It gets {wrong} of the tested rows wrong."
    if chosen.result.source != "fitted":
        return f"{name} is taken as it is.", f"It gets {wrong} of the tested rows wrong."
    if importance is None:
        advice = "Drivers shows which columns it relies on, and Mistakes where it fails."
        return f"{name} gets {wrong} of the tested rows wrong.", advice
    names = [words.clipped(each, 40) for each in _drivers(analysis, importance)[:3]]
    if not names:
        return (
            f"{name} relies on no single column.",
            "Shuffling any one leaves its score as it was.",
        )
    caveat = "This shows what it uses, not what causes the outcome."
    return f"{name} relies most on {words.named(names)}.", caveat


def _drivers(analysis: Analysis, importance: Study) -> list[str]:
    """Those whose shuffling costs more than the folds differ by, the costliest first."""
    falls = np.array(importance.held_out, float)
    mean = defined_mean(falls, 1)
    deviation = np.sqrt(defined_mean((falls - mean[:, None]) ** 2, 1))
    run = analysis.run
    return [
        column_title(run.problem, run.plan, str(importance.points[place]))
        for place in np.argsort(-mean, kind="stable")
        if mean[place] > max(deviation[place], 0.001)
    ]
