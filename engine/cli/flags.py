"""Applies the flags to a Plan. A flag that would have no effect is never passed over in silence."""

from argparse import Namespace
from collections import Counter
from dataclasses import replace

from engine.classifiers.catalogue import BASELINE, classifier
from engine.classifiers.entry import Choice
from engine.cli.step_flags import Reader, with_steps
from engine.common import words
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.names import match_label
from engine.data.problem import likely_target
from engine.data.selection import ColumnSet, ScoreColumn
from engine.data.steps.sequence import apply_steps
from engine.reporting.contents import SECTIONS, ReportSettings
from engine.validation.checked_plan import CheckedPlan, scheme_used
from engine.validation.edits import with_column_sets, with_columns_used, with_target
from engine.validation.plan import Plan, Scheme
from engine.validation.schemes import SCHEMES, scheme_of

_SCHEME_FLAGS = ("folds", "repeats", "test_share", "by")
_PLAN_FLAGS = (
    *("target", "sheet", "positive", "include", "exclude", "scores", "lower_scores"),
    *("classifiers", "tune", "scheme", "seed", "plan", "steps", *_SCHEME_FLAGS),
    *("column_set", "primary"),
)


def changes_plan(arguments: Namespace) -> bool:
    values = (getattr(arguments, flag, None) for flag in _PLAN_FLAGS)
    return any(value is not None and value is not False and value != [] for value in values)


def with_flags(plan: Plan, arguments: Namespace, source: Dataset, read: Reader) -> Plan:
    """`read` opens the files that steps append or join."""
    plan = with_steps(plan, arguments.steps, source, read)
    stage = apply_steps(source, plan.selection.steps, plan.selection.kinds)
    dataset = stage.dataset
    if arguments.target is not None:
        wanted = stage.column(arguments.target)
        if wanted is not dataset.find(plan.selection.target):
            plan = with_target(plan, wanted.name)
    elif not plan.selection.target:
        plan = with_target(plan, likely_target(stage))
    if arguments.command != "run":
        return plan
    include, exclude, higher, lower = (
        list(dict.fromkeys(dataset.column(name).name for name in names))
        for names in (
            arguments.include,
            arguments.exclude,
            arguments.scores,
            arguments.lower_scores,
        )
    )
    if both := sorted(set(include) & set(exclude) | set(higher) & set(lower)):
        raise InputError(f"{words.named(both)} is given to two flags that contradict each other.")
    target = dataset.column(plan.selection.target).name
    if target in (*include, *exclude):
        raise InputError(f"{words.quoted(target)} is the column to predict, and never an input.")
    selection = with_columns_used(with_columns_used(plan.selection, include, True), exclude, False)
    choices = plan.classifiers
    if scores := (*map(ScoreColumn, higher), *(ScoreColumn(name, True) for name in lower)):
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
    """A column's own name may hold commas, so the longest run of pieces that names one is taken."""
    pieces = text.split(",")
    names = []
    while pieces:
        runs = (
            count for count in range(len(pieces), 1, -1) if dataset.find(",".join(pieces[:count]))
        )
        count = next(runs, 1)
        if name := ",".join(pieces[:count]).strip():
            names.append(dataset.column(name).name)
        del pieces[:count]
    return tuple(dict.fromkeys(names))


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
