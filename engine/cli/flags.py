"""Flags -> Plan. A flag that would have no effect is never passed over in silence."""

from argparse import Namespace
from collections import Counter
from dataclasses import replace

from engine.classifiers.catalogue import BASELINE, classifier
from engine.classifiers.entry import Choice
from engine.cli.comparing import with_comparisons
from engine.cli.step_flags import Reader, with_steps
from engine.common import words
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.names import match_label
from engine.data.problem import likely_target
from engine.data.selection import ScoreColumn
from engine.data.steps.sequence import apply_steps
from engine.validation.checked_plan import CheckedPlan, scheme_used
from engine.validation.edits import using, with_target
from engine.validation.plan import Plan, Scheme
from engine.validation.schemes import SCHEMES, scheme_of

_SCHEME_FLAGS = ("folds", "repeats", "test_share", "by")
_PLAN_FLAGS = (
    *("target", "sheet", "positive", "include", "exclude", "scores", "lower_scores"),
    *("classifiers", "tune", "scheme", "seed", "plan", "steps", *_SCHEME_FLAGS),
    *("column_set", "primary"),
)


def changes_plan(asked: Namespace) -> bool:
    values = (getattr(asked, flag, None) for flag in _PLAN_FLAGS)
    return any(value is not None and value is not False and value != [] for value in values)


def with_flags(plan: Plan, asked: Namespace, source: Dataset, read: Reader) -> Plan:
    """`read` opens the files that steps append or join."""
    plan = with_steps(plan, asked.steps, source, read)
    stage = apply_steps(source, plan.selection.steps, plan.selection.kinds)
    dataset = stage.dataset
    if asked.target is not None:
        wanted = stage.column(asked.target)
        if wanted is not dataset.find(plan.selection.target):
            plan = with_target(plan, wanted.name)
    elif not plan.selection.target:
        plan = with_target(plan, likely_target(stage))
    if asked.command != "run":
        return plan
    include, exclude, higher, lower = (
        list(dict.fromkeys(dataset.column(name).name for name in names))
        for names in (asked.include, asked.exclude, asked.scores, asked.lower_scores)
    )
    if both := sorted(set(include) & set(exclude) | set(higher) & set(lower)):
        raise InputError(f"{words.named(both)} is given to two flags that contradict each other.")
    target = dataset.column(plan.selection.target).name
    if target in (*include, *exclude):
        raise InputError(f"{words.quoted(target)} is the column to predict, and never an input.")
    selection = using(using(plan.selection, include, True), exclude, False)
    choices = plan.classifiers
    if scores := (*map(ScoreColumn, higher), *(ScoreColumn(name, True) for name in lower)):
        selection, choices = (
            replace(selection, scores=scores),
            choices if asked.plan or asked.column_set else (),
        )
    plan = replace(
        plan,
        selection=selection,
        classifiers=choices if asked.classifiers is None else _choices(asked.classifiers, plan),
        scheme=_scheme(plan.scheme, asked, dataset),
        seed=plan.seed if asked.seed is None else asked.seed,
        tune=plan.tune or asked.tune,
    )
    return with_comparisons(plan, asked, dataset)


def idle_flags(plan: Plan, asked: Namespace) -> str:
    """A notice for flags that are about fitting, where nothing is fitted."""
    scheme = scheme_used(plan)
    heeded = ("scheme", "by") if scheme.by else ()
    given = [f for f in ("scheme", "tune", *_SCHEME_FLAGS) if getattr(asked, f) and f not in heeded]
    if not given or scheme.key != "all":
        return ""
    names = words.listed(f"--{flag.replace('_', '-')}" for flag in given)
    return f"Scores alone are tested once on all rows. Not used: {names}."


def with_positive(reviewed: CheckedPlan, stored: str | None, asked: Namespace) -> Plan:
    plan, problem = reviewed.plan, reviewed.problem
    if getattr(asked, "positive", None) is None:
        if stored and len(problem.classes) == 2 and not match_label(stored, problem.classes):
            raise InputError(
                f"The plan's positive class is {words.quoted(stored)}, and this file's classes are "
                f"{words.named(problem.classes)}. Choose one with --positive."
            )
        return plan
    positive = match_label(asked.positive, problem.classes)
    if positive is None:
        raise InputError(
            f"{words.quoted(plan.selection.target)} has no class {words.quoted(asked.positive)}. "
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


def _scheme(scheme: Scheme, asked: Namespace, dataset: Dataset) -> Scheme:
    given = {
        flag: getattr(asked, flag) for flag in _SCHEME_FLAGS if getattr(asked, flag) is not None
    }
    if "by" in given:
        given["by"] = dataset.column(given["by"]).name
    if asked.scheme not in (None, scheme.key):
        scheme = scheme_of(asked.scheme)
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
