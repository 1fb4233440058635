"""Reads the flags. One that would have no effect is never passed over in silence."""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.classifiers.catalogue import BASELINE, classifier
from engine.classifiers.entry import Choice
from engine.cli.arguments import StepFlag
from engine.common import words
from engine.common.errors import InputError
from engine.common.table import Table
from engine.data.dataset import Dataset
from engine.data.names import match_label, name_key, split_names
from engine.data.selection import ColumnSet, ScoreColumn
from engine.data.steps.append import Append, with_first_names
from engine.data.steps.attachments import Attachment
from engine.data.steps.base import FlagContext, LogOptions, Step
from engine.data.steps.cases import Cases
from engine.data.steps.catalogue import STEP_TYPES
from engine.data.steps.event_within import EventWithin
from engine.data.steps.history import History
from engine.data.steps.repeat_rows import RepeatRows
from engine.data.steps.sequence import apply_steps, count_reshaping
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.prediction.profit import CostBenefit, ExpectedProfit, validated_profit
from engine.prediction.ranking import RankedList
from engine.prediction.trained_model import TrainedModel
from engine.reporting.contents import SECTIONS, ReportSettings
from engine.validation.checked_plan import CheckedPlan, scheme_used
from engine.validation.edits import (
    add_step,
    plan_with_steps,
    position_for,
    with_column_sets,
    with_columns_used,
    with_target,
    with_weights,
)
from engine.validation.first_target import with_first_target
from engine.validation.folds import require_counts
from engine.validation.plan import Plan, Scheme
from engine.validation.schemes import SCHEMES, scheme_of

Reader = Callable[[Path], Attachment]
_SCHEME_FLAGS = ("folds", "repeats", "test_share", "by")
_PLAN_FLAGS = (
    *("target", "sheet", "positive", "include", "exclude", "scores", "lower_scores"),
    *("probabilities", "measurements"),
    *("classifiers", "tune", "scheme", "seed", "plan", "steps", *_SCHEME_FLAGS),
    *("weights", "prevalence", "column_set", "primary", "as_of", "ahead", "counting"),
    *("event", "censored"),
)
_MOST_REASONS = 100


def files_of(flags: Sequence[StepFlag]) -> list[Path]:
    return [
        Path(value)
        for flag in flags
        for name, value in zip(STEP_TYPES[flag.name].flag_values, flag.values, strict=True)
        if name == "FILE"
    ]


def log_options(arguments: Namespace) -> LogOptions:
    names = {flag.name for flag in arguments.steps}
    if arguments.ahead is not None and arguments.ahead < 1:
        raise InputError("--ahead must be 1 day or more.")
    if arguments.counting and arguments.ahead is None:
        raise InputError("--counting says which rows count for --ahead. Give that too.")
    if arguments.ahead and Cases.tag not in names:
        raise InputError("--ahead is about a log. Give --cases KEY DATE too.")
    if arguments.as_of and names.isdisjoint((Cases.tag, History.tag)):
        raise InputError("--as-of is about a log. Give --cases or --history too.")
    statuses = tuple(arguments.event), tuple(arguments.censored)
    if any(statuses) and EventWithin.tag not in names:
        raise InputError("--event and --censored need --follow-up TIME STATUS LIMIT.")
    ahead, counting = arguments.ahead or 0, arguments.counting or ""
    return LogOptions(tuple(arguments.as_of), ahead, counting, *statuses)


def with_steps(
    plan: Plan, flags: Sequence[StepFlag], source: Dataset, read: Reader, options: LogOptions
) -> Plan:
    """Add each flag's step after the plan's own, unless it adds rows or is about one of those."""
    n_stored = len(plan.selection.steps)
    for flag in flags:
        step_type, steps = STEP_TYPES[flag.name], plan.selection.steps
        makes_cases = any(step.rows_are_distinct for step in steps)
        if step_type is Append and (n_stored or makes_cases):  # They must cover it.
            position = position_for(steps, Append)
            table = with_first_names(read(Path(flag.values[0])), steps[position:])
            plan = add_step(plan, Append(table), position)
            n_stored += position <= n_stored
            continue
        context = FlagContext(
            steps, partial(apply_steps, source, steps, plan.selection.kinds), read, options
        )
        amended = step_type.amend_stored(steps[:n_stored], flag.values, context)
        if amended is None:
            step = step_type.from_flag(flag.values, context)
            position = _position_of(step, steps)
            plan = add_step(plan, step, position)
            n_stored += position < n_stored
        else:
            plan = plan_with_steps(plan, (*amended, *steps[n_stored:]))
    return plan


def _position_of(step: Step, steps: Sequence[Step]) -> int:
    """A table of counts is written out before the row steps, unless they deal with the counts."""
    start = count_reshaping(steps)
    later = steps[start:]
    if not isinstance(step, RepeatRows) or any(each.is_reshaping for each in later):
        return len(steps)
    names = {name_key(name) for each in later for name in (*each.reads, *each.makes)}
    return len(steps) if name_key(step.column) in names else start


def changes_plan(arguments: Namespace) -> bool:
    values = (getattr(arguments, flag, None) for flag in _PLAN_FLAGS)
    return any(value is not None and value is not False and value != [] for value in values)


def with_flags(plan: Plan, arguments: Namespace, source: Dataset, read: Reader) -> Plan:
    """`read` opens the files that steps append or join."""
    plan = with_steps(plan, arguments.steps, source, read, log_options(arguments))
    stage = apply_steps(source, plan.selection.steps, plan.selection.kinds)
    dataset = stage.dataset
    if arguments.target is not None:
        wanted = stage.column(arguments.target)
        if wanted is not dataset.find(plan.selection.target):
            plan = with_target(plan, wanted.name)
    if arguments.weights is not None:
        weights = stage.column(arguments.weights).name
        plan = replace(plan, selection=with_weights(plan.selection, weights))
    if not plan.selection.target and arguments.command == "run":
        plan = replace(plan, selection=with_first_target(source, plan.selection))
    if arguments.command != "run":
        return plan
    include, exclude, higher, lower, chances, measures = (
        list(dict.fromkeys(dataset.column(name).name for name in names))
        for names in (
            arguments.include,
            arguments.exclude,
            arguments.scores,
            arguments.lower_scores,
            arguments.probabilities,
            arguments.measurements,
        )
    )
    opposites = ((include, exclude), (higher, lower), (chances, measures))
    if both := sorted({name for one, other in opposites for name in one if name in other}):
        raise InputError(f"{words.named(both)} is given to two flags that contradict each other.")
    target = dataset.column(plan.selection.target).name
    if target in (*include, *exclude):
        raise InputError(f"{words.quoted(target)} is the column to predict, and never an input.")
    if (weights := plan.selection.weights) in (*include, *higher, *lower, *chances, *measures):
        raise InputError(f"{words.quoted(weights)} holds the weights, and is never an input.")
    selection = with_columns_used(with_columns_used(plan.selection, include, True), exclude, False)
    choices = plan.classifiers
    told = dict.fromkeys(chances, True) | dict.fromkeys(measures, False)
    if names := dict.fromkeys([*higher, *lower, *told]):
        scores = tuple(ScoreColumn(name, name in lower, told.get(name)) for name in names)
        selection = replace(selection, scores=scores)
        if not (arguments.plan or arguments.column_set):
            choices = ()
    if arguments.classifiers is not None:
        choices = _choices(arguments.classifiers, plan)
    plan = replace(
        plan,
        selection=selection,
        classifiers=choices,
        scheme=_scheme(plan.scheme, arguments, dataset),
        seed=plan.seed if arguments.seed is None else arguments.seed,
        tune=plan.tune or arguments.tune,
    )
    return with_comparisons(plan, arguments, dataset)


def idle_flags(plan: Plan, arguments: Namespace) -> str:
    """A notice for flags that are about fitting, where nothing is fitted."""
    scheme = scheme_used(plan)
    heeded = ("scheme", "by") if scheme.by else ()
    given = [
        f for f in ("scheme", "tune", *_SCHEME_FLAGS) if getattr(arguments, f) and f not in heeded
    ]
    if not given or scheme.key != "all":
        return ""
    names = words.listed(f"--{flag.replace('_', '-')}" for flag in given)
    return f"Scores alone are tested once on all rows. Not used: {names}."


def with_positive(checked: CheckedPlan, stored: str | None, arguments: Namespace) -> Plan:
    plan, problem = checked.plan, checked.problem
    if getattr(arguments, "positive", None) is None:
        if stored and len(problem.classes) == 2 and not match_label(stored, problem.classes):
            raise InputError(
                f"The plan's positive class is {words.quoted(stored)}, and this file's classes are "
                f"{words.named(problem.classes)}. Choose one with --positive."
            )
        return plan
    positive = match_label(arguments.positive, problem.classes)
    if positive is None:
        raise InputError(
            f"{words.quoted(plan.selection.target)} has no class "
            f"{words.quoted(arguments.positive)}. "
            f"Its classes are {words.named(problem.classes, 12)}."
        )
    if len(problem.classes) > 2:
        raise InputError(
            f"--positive needs two classes, and {words.quoted(plan.selection.target)} has "
            f"{len(problem.classes)}. Leave it out: each class is scored against the rest."
        )
    return plan.with_positive(positive)


def with_prevalence(plan: Plan, arguments: Namespace) -> Plan:
    prevalence = getattr(arguments, "prevalence", None)
    if prevalence is None:
        return plan
    if not 0 < prevalence < 1:
        raise InputError("--prevalence is a share between 0 and 1, such as 0.02 for 2%.")
    if plan.positive is None:
        raise InputError("--prevalence is the share of the positive class, and needs two classes.")
    return plan.with_prevalence(prevalence)


def _choices(keys: str, plan: Plan) -> tuple[Choice, ...]:
    """A classifier that the plan already has keeps its settings."""
    wanted = Counter(classifier(key.strip().lower()).key for key in keys.split(",") if key.strip())
    if not wanted:
        raise InputError("--classifiers needs at least one key, such as logistic.")
    return tuple(
        choice
        for key in wanted
        if key != BASELINE
        for choice in [each for each in plan.classifiers if each.classifier == key] or [Choice(key)]
    )


def _scheme(scheme: Scheme, arguments: Namespace, dataset: Dataset) -> Scheme:
    given = {
        flag: getattr(arguments, flag)
        for flag in _SCHEME_FLAGS
        if getattr(arguments, flag) is not None
    }
    if "by" in given:
        given["by"] = dataset.column(given["by"]).name
    if arguments.scheme not in (None, scheme.key):
        scheme = scheme_of(arguments.scheme)
    if given.get("repeats") == 1 and "repeats" not in SCHEMES[scheme.key].fields:
        del given["repeats"]
    for flag in given:
        if flag not in SCHEMES[scheme.key].fields:
            takers = " or ".join(key for key, kind in SCHEMES.items() if flag in kind.fields)
            raise InputError(
                f"--{flag.replace('_', '-')} has no meaning for {scheme.key}. Use it with "
                f"--scheme {takers}."
            )
    if scheme.key == "auto":  # There 0 would stand for a number that is left open.
        require_counts(given.get("folds", 2), given.get("repeats", 1))
    return replace(scheme, **given)


def with_comparisons(plan: Plan, arguments: Namespace, dataset: Dataset) -> Plan:
    if arguments.column_set:
        sets = [
            ColumnSet(name.strip(), _columns(text, dataset)) for name, text in arguments.column_set
        ]
        plan = with_column_sets(plan, sets)
        _require_heeded(plan, arguments, dataset)
    if not arguments.primary:
        return plan
    first, second = (_key(text, plan) for text in arguments.primary)
    if first == second:
        raise InputError("--primary needs two different results.")
    return replace(plan, primary=(first, second))


def _require_heeded(plan: Plan, arguments: Namespace, dataset: Dataset) -> None:
    if not plan.fitted_choices:
        raise InputError("--column-set needs a classifier. Add one with --classifiers.")
    named = plan.selection.set_columns
    if both := [name for name in arguments.exclude if dataset.column(name).name in named]:
        raise InputError(f"{words.named(both)} is in a column set, and given to --exclude too.")
    if idle := [name for name in arguments.include if dataset.column(name).name not in named]:
        raise InputError(f"{words.named(idle)} is given to --include, but is in no column set.")


def _columns(text: str, dataset: Dataset) -> tuple[str, ...]:
    names = split_names(text, dataset.find)
    return tuple(dict.fromkeys(dataset.column(name).name for name in names))


def _key(text: str, plan: Plan) -> str:
    key = text if text in plan.keys else match_label(text, plan.keys)
    if key is None:
        raise InputError(
            f"This run has no result {words.quoted(text)}. --primary takes two of "
            f"{words.named(plan.keys, 20)}."
        )
    return key


def with_report_flags(chosen: ReportSettings, arguments: Namespace) -> ReportSettings:
    if (arguments.title or arguments.sections) and not (arguments.out or arguments.save):
        raise InputError("--title and --sections are about the report, so they need --out.")
    if arguments.title is not None:
        chosen = replace(chosen, title=arguments.title)
    if arguments.sections is None:
        return chosen
    wanted = [key.strip().lower() for key in arguments.sections.split(",")]
    if unknown := [key for key in wanted if key not in (*SECTIONS, "all")]:
        raise InputError(
            f"The report has no section {words.named(unknown)}. Its sections are "
            f"{words.listed(SECTIONS, len(SECTIONS))}."
        )
    return replace(chosen, sections=tuple(k for k in SECTIONS if {k, "all"} & set(wanted)))


def cost_benefit_of(arguments: Namespace) -> CostBenefit | None:
    given = {
        name: value
        for name in ("case_value", "action_cost", "success")
        if (value := getattr(arguments, name)) is not None
    }
    flags = {name: f"--{name.replace('_', '-')}" for name in given}
    if arguments.budget is None:
        if idle := [*flags.values(), *(["--rank-by"] if arguments.rank_by else [])]:
            raise InputError(f"{idle[0]} needs --budget: how many rows can be acted on.")
        return None
    if arguments.budget < 1:
        raise InputError("--budget must be 1 or more.")
    if not 0 <= given.get("success", 1) <= 1:
        raise InputError("--success is a share from 0 to 1, such as 0.3.")
    for name, value in given.items():
        if not 0 <= value < 1e100:
            raise InputError(f"{flags[name]} must be an amount of 0 or more.")
    return CostBenefit(arguments.budget, **given)


def _ranking_class(
    classes: Sequence[str], positive: str | None, arguments: Namespace, needed_by: str
) -> int | None:
    """`needed_by` names any flag that cannot do without one."""
    if arguments.rank_by is None and positive is None and needed_by:
        raise InputError(
            f"{needed_by} ranks rows by one class, and there are {len(classes)}. Choose one of "
            f"{words.named(classes, 12)} with --rank-by."
        )
    if arguments.rank_by is None:
        return None if positive is None else classes.index(positive)
    name = match_label(arguments.rank_by, classes)
    if name is None:
        raise InputError(
            f"There is no class {words.quoted(arguments.rank_by)}. The classes are "
            f"{words.named(classes, 12)}."
        )
    return classes.index(name)


def acting_class(classes: Sequence[str], positive: str | None, arguments: Namespace) -> int:
    if positive is not None and arguments.rank_by is not None:
        raise InputError("--rank-by is for many classes. Of two, choose with --positive.")
    code = _ranking_class(classes, positive, arguments, "--budget")
    assert code is not None
    return code


def profits(
    analysis: Analysis, cost_benefit: CostBenefit, arguments: Namespace
) -> dict[str, ExpectedProfit]:
    code = acting_class(analysis.run.problem.classes, analysis.run.plan.positive, arguments)
    every = (*analysis.ranked, analysis.baseline)
    return {each.key: validated_profit(analysis, each, code, cost_benefit) for each in every}


def require_list_flags(saved: TrainedModel, arguments: Namespace) -> int | None:
    """Returns the class that ranks the list."""
    if arguments.top is not None and arguments.top < 1:
        raise InputError("--top must be 1 or more.")
    if arguments.reasons is not None and not 1 <= arguments.reasons <= _MOST_REASONS:
        raise InputError(f"--reasons must be from 1 to {_MOST_REASONS}.")
    if arguments.rank_by and not (arguments.top or arguments.reasons or arguments.value):
        raise InputError("--rank-by needs --top, --value or --reasons.")
    needed_by = "--top" if arguments.top else "--value" if arguments.value else ""
    return _ranking_class(saved.card.classes, saved.card.plan.positive, arguments, needed_by)


def list_table(
    saved: TrainedModel, ranked_list: RankedList, arguments: Namespace, pool: Pool
) -> Table:
    """Return the list in the file's order, unless it is ranked by value or cut to its top."""
    is_ranked = bool(arguments.top or arguments.value)
    if not (is_ranked or arguments.reasons):
        return ranked_list.table()
    chosen = ranked_list.order[: arguments.top] if is_ranked else np.arange(len(ranked_list))
    if not arguments.reasons:
        return ranked_list.table(chosen)
    reasons = saved.reasons(ranked_list, chosen, arguments.reasons, pool, Control(), by_name=True)
    return ranked_list.table(chosen, reasons)
