"""The parts of the methods on the rows, their preparation, and the odds ratios and drivers."""

from collections.abc import Iterator

import numpy as np

from engine.classifiers.catalogue import BLANKS, PLAIN_LOGISTIC
from engine.common import words
from engine.common.class_words import predicted
from engine.common.wording import Wording
from engine.data.checks.personal import steps_without_people
from engine.data.extremes import ordinary_bounds
from engine.data.privacy import FEWEST_PEOPLE, fewest_rows
from engine.data.problem import Problem
from engine.data.steps.cases import Cases
from engine.data.steps.history import History
from engine.evaluation.analysis import Analysis
from engine.model.preprocessor import FEWEST_BLANKS, level_limit
from engine.validation.run import Result


def data_sentences(analysis: Analysis) -> Iterator[str]:
    run, problem = analysis.run, analysis.run.problem
    classes = f"{len(problem.classes)} classes"
    if analysis.positive is not None:
        classes += f", with {run.wording.members(run.plan.positive or '')} as the positive class"
    yield (
        f"We predicted {predicted(run.wording, run.plan.positive)} ({classes}) in "
        f"{run.wording.counted_cases(len(problem))}."
    )
    described = zip(problem.outcomes, steps_without_people(problem), strict=True)
    if texts := [text for outcome, text in described if not outcome.renames]:
        steps = "; ".join(
            f"({number}) {words.mid_sentence(text)}" for number, text in enumerate(texts, 1)
        )
        count = words.counted(len(texts), "step")
        yield f"The table was first prepared in {count}: {steps}."
    yield from _log_sentences(problem, analysis)
    yield from _follow_up_sentences(problem, run.wording)
    for rows in problem.set_aside:
        yield f"We set aside {rows.describe()}."


def _follow_up_sentences(problem: Problem, wording: Wording) -> Iterator[str]:
    if (follow_up := problem.follow_up) is None:
        return
    yield (
        f"By the limit, {wording.counted(int(follow_up.has_event.sum()))} had the event and "
        f"{int(follow_up.is_censored.sum()):,} had been censored. Uncensored {wording.rows} were "
        "weighted by the inverse of their Kaplan–Meier probability of remaining uncensored, "
        "which assumes independent censoring. For fitting, it was estimated from the training "
        f"{wording.rows} alone."
    )
    if competing := int(follow_up.has_competing_event.sum()):
        yield (
            f"A competing event came first in {wording.counted(competing)}, which counted as "
            "not having the event, so risks are cumulative incidences (Aalen–Johansen)."
        )


def _log_sentences(problem: Problem, analysis: Analysis) -> Iterator[str]:
    if any(isinstance(step, Cases | History) for step in problem.selection.steps):
        yield (
            "From a log, each case was described only by its rows up to and on its cut-off: their "
            "number, recency and spacing, the total, mean, extremes and last value of each number, "
            "and the last and commonest value of each category."
        )
    design, folds = problem.cut_offs, analysis.run.folds
    if design and design.horizon:
        days = words.counted(design.horizon, "day")
        yield f"A case had an outcome only if the log covered all {days} after its cut-off."
    if design and folds.horizon:
        tested = (
            f"each of the latest {len(folds)} was a test"
            if len(folds) > 1
            else "the latest was the test"
        )
        yield (
            f"Of {design.count} cut-offs, {tested}, for models "
            f"of the cases whose outcomes were complete by then. All cases of one "
            f"{words.quoted(design.key)} counted as one group."
        )


def preparation_sentences(problem: Problem, fitted: list[Result]) -> Iterator[str]:
    forms = {result.classifier.form for result in fitted if result.classifier}
    numbers = [column for column in problem.inputs if not column.is_coded]
    categories = [column for column in problem.inputs if column.kind == "category"]
    yield "All preparation was learned from the training data of each fold."
    if numbers:
        yield "Numbers were standardised."
    yield from _clipping_sentences(problem)
    if any(column.blank[problem.rows].any() for column in numbers):
        if forms - {"coded"}:
            yield (
                "For prediction, a missing number was estimated by ridge regression on the other "
                "columns, without the class, or replaced by the mean where they said nothing of "
                f"it. It was also flagged, if its column had at least {FEWEST_BLANKS} blanks and "
                "those were enough for the rarer classes."
            )
        if "coded" in forms:
            yield "Naive Bayes skipped missing numbers."
    if categories:
        ways = {
            "scaled": "one-hot encoded",
            "ranked": "ordered by their class shares for tree methods",
            "coded": "counted for naive Bayes",
        }
        yield f"Categories were {', or '.join(ways[form] for form in ways if form in forms)}."
    if any(column.blank[problem.rows].any() for column in categories):
        yield "A blank was a category of its own."
        if "scaled" in forms:
            yield "Where such blanks were few, their one-hot columns held the categories' shares."
    most = level_limit(len(problem), len(categories))
    if any(len(column.levels) > most for column in categories):
        yield f"Only a column's {most} commonest categories were kept apart."
    fewest = fewest_rows(len(problem))
    counts = (np.bincount(column.values[problem.rows] + 1)[1:] for column in categories)
    if any(((each > 0) & (each < fewest)).any() for each in counts):
        yield f"In the final model, categories with fewer than {fewest} rows were pooled."
    if any(column.kind == "date" for column in numbers):
        yield "Dates were expanded into day, season, hour and weekday."
    if texts := [column.name for column in problem.inputs if column.kind == "text"]:
        yield (
            f"Free text ({words.named(texts)}) became its length and a score for each class: ridge "
            f"regression on the TF-IDF of the words and word pairs in {FEWEST_PEOPLE} or more "
            "rows, cross-fitted within the training data."
        )


def _clipping_sentences(problem: Problem) -> Iterator[str]:
    clipped = []
    for column in problem.inputs:
        if column.kind not in ("number", "date"):
            continue
        values = column.values[problem.rows]
        low, high = ordinary_bounds(values[:, None])
        if count := np.count_nonzero((values < low) | (values > high)):
            clipped.append(f"{words.counted(int(count), 'cell')} of {words.quoted(column.name)}")
    if clipped:
        yield (
            "Extreme values, at least ten times as far from the median as any other, were clipped "
            f"(winsorised) to just beyond the range of the rest: {words.listed(clipped, 12)}. "
            "Predictions and odds ratios are of the clipped values."
        )


def explanation_sentences(analysis: Analysis, fitted: list[Result]) -> Iterator[str]:
    """Say how the odds ratios and the drivers of these results are made."""
    choices = [each.choice for each in fitted if each.choice]
    if plain := [each for each in choices if each.classifier == PLAIN_LOGISTIC]:
        ways = {dict(each.settings).get(BLANKS.key, BLANKS.default) for each in plain}
        yield from _odds_sentences(analysis, BLANKS.default in ways, ways != {BLANKS.default})
    if any(each.classifier == "logistic" for each in choices):
        yield (
            "Odds ratios of the penalised logistic regression are those of its weights on all "
            "rows, which are shrunk towards 1 and have no intervals."
        )
    if choices:
        yield (
            "Drivers, where given, are by permutation importance: the fall in the held-out score "
            "when a column is shuffled, on up to ten folds, with a standard error from each row's "
            "influence on it. A column was named only if a one-sided test found its fall at 5% "
            "after Holm's adjustment, and the analysis found a signal."
        )


def _odds_sentences(analysis: Analysis, imputes: bool, drops: bool) -> Iterator[str]:
    problem = analysis.run.problem
    yield (
        "Plain logistic regression was fitted by maximum likelihood or, where the classes were "
        "separated, by Firth's (1993) penalised likelihood. Its odds ratios are from all rows "
        "together, with Wald intervals and tests. Unadjusted ones are from the same fit of each "
        "column alone."
    )
    if any(column.blank[problem.rows].any() for column in problem.inputs):
        if imputes:
            yield (
                "For odds ratios, missing values were taken as missing at random, and filled by "
                "multiple imputation with chained equations, from the other columns and the "
                "class. The fits were pooled by Rubin's rules, with Barnard and Rubin's degrees "
                "of freedom."
            )
        if drops:
            yield f"Odds ratios were {'also ' if imputes else ''}estimated on the complete cases."
    if analysis.run.folds.groups is not None:
        yield (
            "Their standard errors are cluster-robust, with Bell and McCaffrey's small-sample "
            "correction (CR2) and Satterthwaite's degrees of freedom."
        )
