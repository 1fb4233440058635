"""Says what an analysis is weighted by, and whether a count is of rows or weighted."""

from collections.abc import Iterator

import numpy as np

from engine.common import words
from engine.evaluation.analysis import Analysis
from engine.stats.sample import Sample


def count_heading(sample: Sample, plain: str = "Rows") -> str:
    return "Weighted count" if sample.is_weighted else plain


def weighted_how(analysis: Analysis) -> str:
    """Return a phrase such as 'weighted by “w” and for censoring', or nothing."""
    run, ways = analysis.run, []
    if run.problem.selection.weights:
        ways.append(f"by {words.quoted(run.title(run.problem.selection.weights))}")
    if run.problem.sample.follow_up:
        ways.append("for censoring")
    if run.plan.prevalence and run.real_shares is not None:
        ways.append(f"to a prevalence of {100 * run.plan.prevalence:g}%")
    return f"weighted {words.listed(ways)}" if ways else ""


def weighted_note(analysis: Analysis) -> str:
    how = weighted_how(analysis)
    return f"Scores and shares are {how}." if how else ""


def weighting_sentences(analysis: Analysis) -> Iterator[str]:
    """Describe the sampling weights and the prevalence, for the methods."""
    run, problem = analysis.run, analysis.run.problem
    if (weights := problem.sampling_weights) is not None:
        size = Sample.unlabelled(len(problem)).weighted_by(weights).kish_size
        uses = "fitting and in all" if analysis.fitted else "all"
        yield (
            f"{words.opening(run.wording.rows)} were weighted by the sampling weights in "
            f"{words.quoted(problem.selection.weights)}, in {uses} estimates, intervals and tests "
            f"(Kish's effective size {size:,.0f}). Weighted counts are scaled to add up to the "
            f"number of {run.wording.rows}. Strata were not allowed for."
        )
        if zeros := len(weights) - int(np.count_nonzero(weights)):
            yield f"The weight was 0 for {run.wording.counted(zeros)}."
    if run.plan.prevalence and run.real_shares is not None and analysis.positive is not None:
        share = words.percent(problem.sample.class_shares[analysis.positive])
        yield (
            f"For scoring, the classes were weighted to a prevalence of "
            f"{100 * run.plan.prevalence:g}%, from {share} in the sample."
        )
        if analysis.fitted:
            yield (
                "Predicted odds were multiplied by the odds of that prevalence over the sample's "
                "(prior correction)."
            )
