"""Tests the model in use against a refitted one, on the newest rows."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.classifiers.entry import Choice
from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.groups import by_value
from engine.data.problem import Problem, build_problem
from engine.data.steps.cases import CasesOutcome
from engine.evaluation.analysis import MARGIN, Analysis
from engine.evaluation.comparison import ALPHA, compare
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.monthly.advice import Advice, Ground, Trial
from engine.monthly.newest import NewestRows, hashed_cells, newest_cut_off, newest_rows
from engine.prediction.final_model import fit_final_model
from engine.prediction.miscalibration import miscalibrations
from engine.prediction.predictions import predict
from engine.prediction.separate_test import Validated, falls
from engine.prediction.trained_model import Tables, TrainedModel
from engine.prediction.weighting import at_prevalence
from engine.stats.calibration import with_prior
from engine.stats.metrics import AUC, METRICS
from engine.storage.set_up import with_cut_offs
from engine.validation.checked_plan import CheckedPlan
from engine.validation.fitting import Workload
from engine.validation.folds import one_test
from engine.validation.plan import Plan, Scheme
from engine.validation.run import Result, Run
from engine.validation.runner import baseline_result, make_workload

FEWEST_OF_A_CLASS = 20  # Independent cases among those tested, in each of two classes.
_LEAST_GAIN_IN_LOSS = 0.01  # As a share of the old model's.
_MANY_CORRECTED = 0.05
_LOG_LOSS = METRICS["log_loss"]
_OLD, _REFITTED = "old", "refitted"


def advise(
    old: Run,
    model: TrainedModel,
    checked: CheckedPlan,
    tables: Tables,
    pool: Pool,
    control: Control,
) -> Advice:
    """`model` was fitted on the old run's rows. `tables` are today's, for its joins."""
    problem = checked.problem
    if set(problem.classes) != set(old.problem.classes):
        return Advice("unusable", refusal=f"The classes are now {words.named(problem.classes)}.")
    try:
        if problem.cut_offs and problem.cut_offs.horizon:
            return _on_a_log(old, model, checked, tables, pool, control)
        return _on_a_table(old, model, checked, tables, pool, control)
    except InputError as error:
        return Advice("unusable", refusal=str(error))


def _on_a_table(
    old: Run,
    model: TrainedModel,
    checked: CheckedPlan,
    tables: Tables,
    pool: Pool,
    control: Control,
) -> Advice:
    problem, folds = checked.problem, checked.folds
    assert folds is not None
    newest = newest_rows(old, checked)
    if too_few := _too_few(problem, newest, folds.groups):
        if newest.n_corrected >= _MANY_CORRECTED * len(old.problem):
            return Advice("corrected", n_corrected=newest.n_corrected)
        return too_few
    rows = problem.rows[newest.is_test]
    chances = predict(model, problem.raw_rows(), pool, control, rows, tables=tables).probabilities
    design = folds.groups, folds.times
    return _compare(old, model, chances, problem, newest, design, "", pool, control)


def _on_a_log(
    old: Run,
    model: TrainedModel,
    checked: CheckedPlan,
    tables: Tables,
    pool: Pool,
    control: Control,
) -> Advice:
    """Whichever cut-offs the user typed, the test goes by those that follow the log's end."""
    problem = build_problem(checked.problem.source, with_cut_offs(checked.plan, ()).selection)
    cut_offs, before = problem.cut_offs, old.problem.cut_offs
    assert cut_offs is not None and before is not None
    timeline = [each for each in problem.outcomes if isinstance(each, CasesOutcome)][-1].timeline
    day, learned_until = cut_offs.days.max(), before.days.max() + before.horizon
    newest = newest_cut_off(problem)
    if day < learned_until or not newest.is_training.any():
        when = max(learned_until, timeline.first + cut_offs.horizon) + cut_offs.horizon
        return Advice("too-soon", ask_again_on=timeline.name(when))
    key = problem.column(cut_offs.key)
    groups = by_value(key, problem.rows)
    if too_few := _too_few(problem, newest, groups):
        return too_few
    as_of = timeline.name(day)
    made = predict(model, problem.raw_log(), pool, control, tables=tables, as_of=as_of)
    own_key = made.dataset.column(model.card.recipe.plain_source(key.name) or key.name)
    places = pd.Index(hashed_cells(own_key, made.rows)).get_indexer(
        pd.Index(hashed_cells(key, problem.rows[newest.is_test]))
    )
    if (places < 0).any():
        raise InputError(f"It reads {words.quoted(key.name)} in another way.")
    chances, design = made.probabilities[places], (groups, cut_offs.days)
    return _compare(old, model, chances, problem, newest, design, as_of, pool, control)


def _too_few(problem: Problem, newest: NewestRows, groups: Array | None) -> Advice | None:
    sample = replace(problem.sample, groups=groups)
    has_every_class = sample.take(newest.is_training).class_counts.all()
    tested = np.sort(sample.take(newest.is_test).units_per_class)[-2] if newest.n_new else 0
    if tested >= FEWEST_OF_A_CLASS and has_every_class:
        return None
    share = np.sort(sample.units_per_class)[-2] / len(sample)
    needed = max(2 * FEWEST_OF_A_CLASS / share, 1.5 * newest.n_new)
    rounded = math.ceil(needed / 50) * 50
    return Advice("too-few", n_new=newest.n_new, n_needed=rounded)


def _compare(
    old: Run,
    model: TrainedModel,
    old_chances: Array,
    problem: Problem,
    newest: NewestRows,
    design: tuple[Array | None, Array | None],
    cut_off: str,
    pool: Pool,
    control: Control,
) -> Advice:
    """`design` has the groups and the times of the problem's rows."""
    card, is_test = model.card, newest.is_test
    groups, times = design
    folds = replace(one_test(len(problem), groups), times=times)
    work = make_workload(problem.within(card.choice.column_set), old.plan, folds)
    result = next(each for each in old.results if each.choice == card.choice)
    refit = work, card.choice, result.calibration, newest
    chances = {
        _OLD: old_chances[:, [card.classes.index(name) for name in problem.classes]],
        _REFITTED: pool.call(refitted_chances, *refit, control=control),
    }
    if card.class_factors:  # The refit is corrected to the prevalence too, from its own rows.
        real = replace(old, plan=card.plan, problem=problem).real_shares
        assert real is not None
        learned = problem.sample.take(newest.is_training).class_shares
        chances[_REFITTED] = with_prior(chances[_REFITTED], real / learned)
    tested = replace(problem, rows=problem.rows[is_test], y_true=problem.y_true[is_test])
    if groups is not None:
        groups = groups[is_test]
        groups = groups if len(np.unique(groups)) < len(groups) else None
    folds = one_test(len(tested), groups)
    results = [Result(key, "model", card.choice, predictions=each) for key, each in chances.items()]
    plan = Plan(tested.selection, (card.choice,), Scheme(), positive=card.plan.positive)
    run = Run(plan, tested, Scheme("all"), folds, (), (baseline_result(tested, folds), *results))
    factors = dict(zip(card.classes, card.class_factors, strict=False))
    in_order = tuple(factors[name] for name in problem.classes if name in factors)
    analysis = Analysis(at_prevalence(run, card.plan, in_order)[0])
    pair = analysis.evaluations[_OLD], analysis.evaluations[_REFITTED]
    scores = (each.value(metric) for metric in (AUC, _LOG_LOSS) for each in pair)
    trial = Trial(len(tested), pair[0].sample.n_units, cut_off, *scores)
    return Advice(_ground(analysis, model), trial)


def _ground(analysis: Analysis, model: TrainedModel) -> Ground:
    """Renew for a gain that is both clear and worth having. The two tests share one level.

    The refitted model has seen only part of what is new, and none of a change that is very
    recent. So an old model that has plainly gone wrong is renewed too, unless the refit is worse.
    """
    old, refitted = analysis.evaluations[_OLD], analysis.evaluations[_REFITTED]
    by_auc, by_loss = (compare(refitted, old, metric) for metric in (AUC, _LOG_LOSS))
    if by_auc.p_better > 1 - ALPHA / 2 and by_loss.p_better > 1 - ALPHA / 2:
        return "as-good"
    if by_auc.p_better < ALPHA / 2 and by_auc.value > MARGIN:
        return "ranks-better"
    if by_loss.p_better < ALPHA / 2 and -by_loss.value > _LEAST_GAIN_IN_LOSS * old.value(_LOG_LOSS):
        return "better-chances"
    if any(each.key == _OLD for each in miscalibrations(analysis)):
        return "chances-off"
    record = model.card.record
    assert record is not None
    validated = Validated(model.card.scores, record.intervals, record.tested)
    fallen = falls(analysis, dict.fromkeys((_OLD, _REFITTED), validated))
    return "fallen" if any(each.key == _OLD for each in fallen) else "as-good"


def refitted_chances(
    work: Workload, choice: Choice, calibration: tuple[float, ...], newest: NewestRows
) -> Array:
    """Fit as the old model was, with its recalibration, which owes nothing to the test rows."""
    rows = np.flatnonzero(newest.is_training)
    columns = tuple(column.bare(rows) for column in work.columns)
    training = replace(work, columns=columns, sample=work.sample.take(rows))
    model = fit_final_model(training, choice, calibration, None)
    return model.predict_proba(work.columns, np.flatnonzero(newest.is_test))
