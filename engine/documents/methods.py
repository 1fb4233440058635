"""The methods, in paragraphs fit for a paper, and true of this very run."""

from engine.analysis.analysis import Analysis
from engine.analysis.tables import tuned_text
from engine.analysis.thresholds import threshold_text
from engine.classifiers.preparation import level_limit
from engine.common import words
from engine.validation.fitting import INNER_FOLDS
from engine.validation.schemes import describe


def methods(analysis: Analysis) -> list[str]:
    versions = words.listed(f"{name} {number}" for name, number in analysis.run.versions.items())
    parts = (
        _design(analysis),
        _classifiers(analysis),
        _statistics(analysis),
        [f"Software: {versions}."],
    )
    return [" ".join(filter(None, sentences)) for sentences in parts if sentences]


def _is_fitted(analysis: Analysis) -> bool:
    return any(each.result.source == "fitted" for each in analysis.ranked)


def _design(analysis: Analysis) -> list[str]:
    run, problem = analysis.run, analysis.run.problem
    positive = f", with {words.quoted(run.plan.positive)} as the positive class"
    sentences = [
        f"We predicted {words.quoted(problem.selection.target)} ({len(problem.classes)} classes"
        f"{positive * (analysis.positive is not None)}) in {words.counted(len(problem), 'row')}.",
        *(f"We set aside {rows.describe()}." for rows in problem.set_aside),
    ]
    if not _is_fitted(analysis):
        return [*sentences, "Scores were evaluated as given, with no fitting on these rows."]
    most = level_limit(len(problem), sum(column.is_coded for column in problem.inputs))
    return [
        *sentences,
        f"Classifiers learned from {words.counted(len(problem.inputs), 'column')} and "
        "were assessed "
        f"by {describe(run.scheme)} (random seed {run.plan.seed}), with the same folds for all.",
        "All preparation was learned from the training rows of each fold: numbers were "
        "standardised, and missing ones replaced by the mean and flagged (naive Bayes skips them); "
        "categories were one-hot encoded, ordered by their class shares for tree methods, or "
        "counted for naive Bayes, with a blank as a category of its own.",
        f"Only a column's {most} commonest categories were kept apart."
        * any(len(column.levels) > most for column in problem.inputs),
        "Dates were expanded into day, season, hour and weekday."
        * any(column.kind == "date" for column in problem.inputs),
        f"Settings were tuned for AUC by a grid search with {INNER_FOLDS} inner folds within each "
        "fold's training rows." * run.plan.tune,
        f"Probabilities were calibrated by logistic scaling on {INNER_FOLDS} inner folds."
        * run.plan.calibrate,
    ]


def _classifiers(analysis: Analysis) -> list[str]:
    described, cuts = [], []
    for each in analysis.ranked:
        result = each.result
        if result.classifier and result.source == "fitted":
            tuned = {key for fold in result.facts for key, _ in fold.tuned}
            fixed = result.classifier.describe({k: v for k, v in result.settings if k not in tuned})
            settings = "; ".join(
                filter(None, [fixed, f"tuned: {tuned_text(result)}" * bool(tuned)])
            )
            described.append(f"{words.mid_sentence(result.classifier.name)} ({settings})")
        if each.threshold and (each.chosen or each.is_by_rule):
            how = "set by hand on these rows, so exploratory" if each.is_exploratory else "as saved"
            if each.is_by_rule:
                how = (
                    f"chosen for {each.threshold.describe()}, and scored on rows that did "
                    "not choose it"
                )
            cuts.append(
                f"For {analysis.name(each)}, the threshold was {threshold_text(each)} ({how})."
            )
    rule = "Each row was given its most probable class"
    if analysis.positive is not None:
        rule = "A row was called positive at a probability of 0.5 or more"
    return [
        f"The classifiers were {words.listed(described, len(described))}." * bool(described),
        "The baseline always answers the most frequent class.",
        f"{rule}{', except as follows' * bool(cuts)}.",
        *cuts,
    ]


def _statistics(analysis: Analysis) -> list[str]:
    run, metric = analysis.run, words.mid_sentence(analysis.metric.name)
    in_folds = len(run.folds) > 1 and _is_fitted(analysis)
    tests = sorted(
        {each.method for each in (*analysis.pairwise, *analysis.against_baseline)} - {""}
    )
    auc = (
        "pooled over folds, which biases it downwards"
        if analysis.is_pooled
        else "the mean over folds"
    )
    return [
        f"AUC is {auc}; other scores come from counts summed over folds." * in_folds,
        "With more than two classes, scores are macro averages of each class against the rest."
        * (analysis.positive is None),
        "95% intervals use the corrected resampled t of Nadeau and Bengio (2003), and "
        "for rates are "
        "never narrower than Wilson's interval." * in_folds,
        "For a single test set or an existing score, intervals are DeLong's for AUC and "
        "Wilson's for rates." * (not in_folds or bool(run.plan.selection.scores)),
        "Where a class had fewer than 100 rows tested, a classifier's AUC interval was widened to "
        "at least Newcombe's (2006)."
        * (_is_fitted(analysis) and int(analysis.baseline.scored.tested.min()) < 100),
        f"Results were ranked by {metric} and compared in pairs ({words.listed(tests)} test), and "
        "one-sided against the baseline, at the 5% level with Holm's adjustment." * bool(tests),
        "The score to expect of the best was estimated by bootstrapping its selection (Tsamardinos "
        "et al., 2018)." * (len(analysis.ranked) > 1),
    ]
