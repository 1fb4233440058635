"""Writes the methods: the rows, the preparation, the classifiers, the scores and the tests."""

from collections.abc import Iterator

from engine.classifiers.catalogue import CLASSIFIERS, POINTS, SHORT
from engine.common import words
from engine.evaluation.added_value import added_values
from engine.evaluation.analysis import MARGIN, Analysis
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.intervals import Method
from engine.reporting.methods_data import (
    data_sentences,
    explanation_sentences,
    preparation_sentences,
)
from engine.reporting.results.tables import tuned_text
from engine.reporting.results.thresholds import threshold_text
from engine.reporting.weighting import weighted_how, weighting_sentences
from engine.stats.metrics import METRICS
from engine.validation.fitting import INNER_FOLDS
from engine.validation.run import Result
from engine.validation.schemes import describe, why

_INTERVALS: dict[Method, str] = {
    "by row": "the variance between rows (DeLong's, for AUC)",
    "by period": "the largest of the variances between rows, blocks of time and periods",
    "corrected t": "the corrected resampled t of Nadeau and Bengio (2003)",
    "jackknife": "a jackknife that leaves out whole groups",
    "DeLong": "DeLong's method for AUC",
    "Wilson": "Wilson's method for rates",
    "combined Wilson": "the classes' Wilson intervals, combined, for mean rates",
    "Newcombe": "Newcombe's method (2006) for an AUC with few cases",
    "log ratio": "the log method for likelihood ratios",
    "Wald": "Wald's method for calibration",
    "sandwich": "a sandwich variance over the independent units",
}

_HOW_CHOSEN = {
    SHORT: "For the short model, a group lasso ordered the columns, with each category's terms as "
    "one group. Unless their number was fixed, inner cross-validation chose the fewest with nearly "
    "the best log loss, and a ridge logistic regression was refitted on those. All of this was "
    "repeated within each fold's training data.",
    POINTS: "For the points score, conditions at round cut-offs were chosen by forward selection "
    "with exchanges, in a logistic regression on a blend of the outcomes and an additive model's "
    "chances. Their weights were rounded to whole points, and a logistic curve turned the total "
    "into a risk. All of this was repeated within each fold's training data.",
}


def methods(analysis: Analysis) -> list[str]:
    """Return paragraphs fit for a paper."""
    versions = words.listed(f"{name} {number}" for name, number in analysis.run.versions.items())
    paragraphs = (
        [*data_sentences(analysis), *weighting_sentences(analysis), *_design_sentences(analysis)],
        [*_classifier_sentences(analysis), *_threshold_sentences(analysis)],
        [*_score_sentences(analysis), *_interval_sentences(analysis), *_test_sentences(analysis)],
        list(explanation_sentences(analysis, _fitted_results(analysis))),
        [f"Software: {versions}."],
    )
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _fitted_results(analysis: Analysis) -> list[Result]:
    return [each.result for each in analysis.ranked if each.result.source == "fitted"]


def _design_sentences(analysis: Analysis) -> Iterator[str]:
    run, fitted = analysis.run, _fitted_results(analysis)
    if not fitted:
        yield "Scores were evaluated as given; nothing was fitted in this analysis."
        if any(each.code == "training-rows" for each in run.findings):
            yield (
                f"The model had learned from some or all of these {run.wording.rows}, which "
                "flatters it."
            )
        return
    yield (
        f"Classifiers learned from {words.counted(len(run.problem.inputs), 'column')} and were "
        f"assessed by {describe(run.scheme)} (random seed {run.plan.seed}), with the same folds "
        "for all."
    )
    if reason := why(run.plan, run.scheme, run.findings, "that method"):
        yield reason
    if sets := run.plan.selection.column_sets:
        named = (
            f"{words.quoted(each.name)} ({words.listed(map(run.title, each.columns), 30)})"
            for each in sets
        )
        yield f"Each was fitted on each set of columns: {words.listed(named, len(sets))}."
    yield from preparation_sentences(run.problem, fitted)
    if weighted_how(analysis):
        yield "Classes were not rebalanced for fitting."
    else:
        yield "Classes were neither weighted nor resampled."
    inner = f"{INNER_FOLDS} inner folds of the training data"
    if run.folds.groups is not None and not run.folds.horizon:
        inner += " that kept groups whole"
    elif run.folds.in_time_order:
        inner += " in time order"
    if tuned := [analysis.name(each) for each in fitted if tuned_text(each)]:
        names = words.listed(map(words.mid_sentence, tuned), len(tuned))
        yield f"Settings of {names} were tuned for AUC by a grid search on {inner}."
    if run.plan.calibrate:
        yield f"Probabilities were calibrated by logistic scaling on {inner}."
    if mended := [analysis.name(each) for each in fitted if each.is_recalibrated]:
        yield (
            f"The probabilities of {words.listed(map(words.mid_sentence, mended), len(mended))} "
            "were far off, and were recalibrated by Platt scaling, each fold's from the other "
            "folds' held-out predictions."
        )


def _classifier_sentences(analysis: Analysis) -> Iterator[str]:
    described = []
    for result in _fitted_results(analysis):
        assert result.classifier
        tuned = {key for fold in result.facts for key, _ in fold.tuned}
        fixed = {key: value for key, value in result.settings if key not in tuned and value != ""}
        parts = [result.classifier.describe(fixed)]
        if result.classifier.members:
            parts.append(_blend_text(result))
        if tuned:
            parts.append(f"tuned: {tuned_text(result)}")
        name = words.mid_sentence(result.classifier.name)
        settings = "; ".join(filter(None, parts))
        described.append(f"{name} ({settings})" if settings else name)
    described = list(dict.fromkeys(described))
    if described:
        opening = "classifier was" if len(described) == 1 else "classifiers were"
        yield f"The {opening} {words.listed(described, len(described))}."
    keys = {each.classifier.key for each in _fitted_results(analysis) if each.classifier}
    yield from (text for key, text in _HOW_CHOSEN.items() if key in keys)
    is_chosen = (
        dict(each.settings).get("regularisation") == 0
        and "regularisation" not in {key for fold in each.facts for key, _ in fold.tuned}
        for each in _fitted_results(analysis)
    )
    if any(is_chosen):
        yield "An automatic regularisation was chosen by cross-validation within the training data."
    among = (
        f" among the {analysis.run.wording.rows} tested" if analysis.run.folds.in_time_order else ""
    )
    yield f"The baseline always answers the most frequent class{among}."


def _blend_text(result: Result) -> str:
    assert result.classifier
    members = (CLASSIFIERS[key].name for key in result.classifier.members)
    names = words.listed(map(words.mid_sentence, members))
    if not result.member_weights:
        return f"the unweighted mean of {names}, each with its default settings"
    weights = words.listed(f"{weight:.2f}" for weight in result.member_weights)
    return (
        f"a weighted mean of {names}, each with its default settings; each member's weight and "
        "temperature were fitted by log loss to out-of-sample predictions within the training "
        f"data, and the mean weights were {weights}"
    )


def _threshold_sentences(analysis: Analysis) -> Iterator[str]:
    if analysis.positive is None:
        yield f"Each {analysis.run.wording.row} was given the most probable class."
        return
    own = [each for each in analysis.ranked if each.is_by_rule or each.cut != 0.5]
    if len(own) < len(analysis.ranked):
        exception = ", except as follows" if own else ""
        rows = words.opening(analysis.run.wording.rows)
        yield f"{rows} were called positive at a probability of 0.5 or more{exception}."
    for each in own:
        origin = _threshold_origin(each, analysis.run.wording.rows)
        yield f"For {analysis.name(each)}, the threshold was {threshold_text(each)} ({origin})."
    if any(each.is_by_rule for each in own):
        yield (
            "Counts are those at the stated threshold. A cross-checked estimate classes each part "
            f"of the {analysis.run.wording.rows} by a threshold chosen on the other parts, and "
            "intervals span both."
        )


def _threshold_origin(each: Evaluation, rows: str) -> str:
    if each.threshold and each.is_by_rule:
        return f"chosen on these {rows} for {each.threshold.describe()}"
    if each.starts_at_class_share:
        return "the positive class's share, since 0.5 found under a tenth of that class"
    return f"set by hand on these {rows}, so exploratory" if each.is_exploratory else "as saved"


def _score_sentences(analysis: Analysis) -> Iterator[str]:
    if len(analysis.run.folds) > 1 and analysis.ranked:
        if analysis.is_pooled:
            auc = "AUC is pooled over folds, which biases it downwards"
        elif all(each.scored.is_fold_mean for each in analysis.ranked):
            auc = "AUC is the mean over folds"
        elif any(each.scored.is_fold_mean for each in analysis.ranked):
            auc = "AUC is the mean over folds (for an existing score, that of all rows tested)"
        else:
            auc = "AUC is that of all held-out predictions, pooled"
        yield f"{auc}; other scores come from counts summed over folds."
    for each in analysis.ranked:
        if each.scored.could_be_probability and not each.scored.is_probability:
            yield (
                f"{words.quoted(analysis.name(each))} lies between 0 and 1, but was read as a "
                "measurement and not as a probability."
            )
    if analysis.positive is None:
        yield "With more than two classes, scores are macro averages of each against the rest."


def _interval_sentences(analysis: Analysis) -> Iterator[str]:
    bounds = (each.bounds(metric) for each in analysis.ranked for metric in METRICS.values())
    used = {method for each in bounds if each for method in each.methods}
    if not used:
        yield f"The {analysis.run.wording.rows} tested were too few for intervals."
        return
    texts = dict(_INTERVALS)
    if not analysis.test_design.sample.is_grouped and not analysis.run.folds.in_time_order:
        texts["jackknife"] = "a jackknife over rows"
    named = words.listed((text for method, text in texts.items() if method in used), 9)
    widest = ", taking the wider where two apply" if len(used) > 1 and analysis.is_fitted else ""
    yield f"95% intervals use {named}{widest}."
    sample = analysis.test_design.sample
    if sample.is_grouped:
        is_by_period = analysis.run.folds.in_time_order and analysis.test_design.pure_folds.any()
        unit = "period" if is_by_period else "group"
        yield f"The independent units were the {words.counted(sample.n_units, unit)}."
    if analysis.is_fitted and used & {"by row", "jackknife"}:
        if analysis.run.folds.repeats > 1:
            yield (
                "A classifier's variance also includes its own instability, estimated from how "
                "its predictions for the same rows differed between repeats."
            )
        else:
            yield (
                "Since folds share training data, a classifier's variance was multiplied by 1.4 to "
                "2, the more the weaker its signal, and that of a difference by 2."
            )
    if analysis.is_fitted and analysis.positive is not None and len(analysis.run.folds) > 1:
        yield (
            "Calibration and its intervals are those of the held-out predictions, which come from "
            "the folds' models and not from the final one."
        )
        if not analysis.run.folds.in_time_order:
            yield "The slope's variance was doubled, since folds share training data."


def _likelihood_ratio_sentences(analysis: Analysis) -> Iterator[str]:
    tests = [each.likelihood_ratio for each in added_values(analysis) if each.likelihood_ratio]
    if not tests:
        return
    model = "logistic" if analysis.positive is not None else "multinomial logistic"
    yield (
        "Where one set held another, the added columns were tested by the likelihood ratio of two "
        f"unpenalised {model} regressions on all rows, with numbers and dates as linear terms, "
        "blanks at the mean and flagged, and categories of under five rows pooled."
    )
    if any(each.is_sparse for each in tests):
        yield "Where rows were few for the terms, the statistic was at most Rao's score statistic."
    if any(each.is_clustered for each in tests):
        unit = "periods" if analysis.run.folds.in_time_order else "groups"
        yield f"It was corrected for dependence within {unit} by Rao and Scott's method."


def _test_sentences(analysis: Analysis) -> Iterator[str]:
    metric = words.mid_sentence(analysis.metric.name)
    pairs = sorted({each.method for each in analysis.pairwise if each.is_tested})
    against = sorted({each.method for each in analysis.against_baseline if each.is_tested})
    if pairs:
        yield f"Results were ranked by {metric} and compared in pairs ({words.listed(pairs)})."
    if (primary := analysis.primary) and primary.is_primary:
        names = words.listed(analysis.name(each) for each in (primary.first, primary.second))
        yield f"The primary comparison, of {names}, was not adjusted for multiplicity."
    if len(analysis.run.plan.selection.column_sets) > 1:
        yield "Comparisons of one classifier on two sets of columns were adjusted as one family."
        yield from _likelihood_ratio_sentences(analysis)
    if analysis.run.tries > 1:
        yield f"This was one of {analysis.run.tries} set-ups that were tried on the dataset."
    if against:
        adjusted = ", with Holm's adjustment" if len(analysis.ranked) > 1 else ""
        tests = words.listed(against)
        if any(each.is_by_null_variance for each in analysis.against_baseline):
            tests += ", or a normal test with twice the Mann–Whitney variance"
        yield (
            f"Tests against the baseline on {metric} ({tests}) were one-sided. "
            f"The level was 5%{adjusted}."
        )
    if len(analysis.ranked) > 1 and analysis.is_testable:
        yield (
            "The score to expect of the best was estimated by bootstrapping its selection "
            "(Tsamardinos et al., 2018)."
        )
    if len(analysis.ranked) > 1 and analysis.recommended:
        yield f"The simplest within {MARGIN} of the best, and not clearly worse, was preferred."
