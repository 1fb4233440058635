"""Steps whose own text names someone, and how they are worded in a file for others."""

import re
from collections.abc import Iterator

import numpy as np

from engine.common import words
from engine.data.checks.identifiers import is_identifier
from engine.data.dataset import Column
from engine.data.names import NO_WORDS, YES_WORDS, match_label
from engine.data.privacy import fewest_rows
from engine.data.problem import Problem
from engine.data.steps.keep import Keep, filters_in
from engine.data.steps.lineage import final_names, follow_renames
from engine.data.steps.rebuilding import first_case_step
from engine.data.steps.sequence import stage_before

_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def personal_filters(problem: Problem) -> tuple[int, ...]:
    """Return the positions of the filters on cases that quote what only a few people hold."""
    found, start = [], first_case_step(problem.selection.steps)
    for position, step in filters_in(problem.selection.steps).items():
        if position < start:
            continue
        names = final_names(problem.outcomes[position].reads, problem.outcomes[position:])
        columns = [column for column in map(problem.dataset.find, names) if column]
        texts = {text.replace('""', '"').casefold() for text in _QUOTED.findall(step.expression)}
        texts -= YES_WORDS | NO_WORDS
        if any(_singles_out(each, texts, step.expression, problem) for each in columns):
            found.append(position)
    return tuple(found)


def _singles_out(column: Column, texts: set[str], expression: str, problem: Problem) -> bool:
    import pyarrow.compute as pc

    from engine.data.texts import texts_of

    is_id = _is_left_out_id(column, problem)
    if not column.is_coded:
        return is_id and bool(re.search(r"<>|(?<![<>])=|ONEOF", expression, re.IGNORECASE))
    cells = texts_of(column)
    for text in texts:
        holds = pc.match_substring(cells.distinct, text, ignore_case=True)
        of_distinct = holds.to_numpy(zero_copy_only=False)
        people = of_distinct.sum() if is_id else cells.spread(of_distinct, False).sum()
        if 0 < people < fewest_rows(len(problem)):
            return True
    return False


def _changes_personal_cells(problem: Problem, position: int) -> bool:
    """Return whether a step replaces values of a few rows, or those of a column of IDs."""
    outcome = problem.outcomes[position]
    (name, *_) = final_names(outcome.reads, problem.outcomes[position:])
    column = problem.dataset.find(name)
    if name == problem.selection.target or column is None:
        return False
    return 0 < outcome.changed < fewest_rows(len(problem)) or _is_left_out_id(column, problem)


def _is_left_out_id(column: Column, problem: Problem) -> bool:
    is_unused = column.name in (*problem.selection.left_out, *problem.selection.excluded)
    return is_unused and is_identifier(column, problem)


def _personal_steps_on_raw_rows(problem: Problem) -> Iterator[int]:
    """Yield the steps before the cases are made that quote a key, a text, or a few keys' value."""
    steps, kinds = problem.selection.steps, problem.selection.kinds
    start = first_case_step(steps)
    for position, outcome in enumerate(problem.outcomes[: max(start - 1, 0)]):
        step, before = outcome.step, stage_before(problem.source, steps, position, kinds)
        if not (step.is_filter or step.replacements):
            continue
        later = problem.outcomes[position : start - 1]
        key = before.dataset.find(follow_renames(steps[start - 1].reads[0], later, True)[-1])
        quoted = _QUOTED.findall(step.expression) if isinstance(step, Keep) else []
        texts = [*quoted, *(old for old, _ in step.replacements)]
        for column in map(before.column, outcome.reads):
            if column is key or (texts and _is_held_by_few(column, texts, key, len(problem))):
                yield position


def _is_held_by_few(column: Column, texts: list[str], key: Column | None, n_cases: int) -> bool:
    if column.kind != "category" or key is None:
        return column.is_coded
    named = (level for text in texts if (level := match_label(text, column.levels)))
    holders = (key.values[column.values == column.levels.index(level)] for level in named)
    return any(len(np.unique(keys)) < fewest_rows(n_cases) for keys in holders)


def conditions_without_people(problem: Problem) -> dict[int, str]:
    """Return each filter's condition in words, by position, for a file that others will read."""
    personal = {*personal_filters(problem), *_personal_steps_on_raw_rows(problem)}
    return {
        position: (
            f"a rule on {words.named(step.reads)} is met, whose values are withheld"
            if position in personal
            else step.condition_text
        )
        for position, step in filters_in(problem.selection.steps).items()
    }


def steps_without_people(problem: Problem) -> list[str]:
    """Return each step in words, with its effect, for a file that others will read."""
    texts = [outcome.describe() for outcome in problem.outcomes]
    conditions = conditions_without_people(problem)
    on_raw_rows = set(_personal_steps_on_raw_rows(problem))
    start = first_case_step(problem.selection.steps)
    for position, outcome in enumerate(problem.outcomes):
        if position in conditions:
            texts[position] = f"Keep rows where {conditions[position]} ({outcome.effect})"
        elif position in on_raw_rows or (
            position >= start
            and outcome.step.replacements
            and _changes_personal_cells(problem, position)
        ):
            names = words.named(outcome.reads)
            texts[position] = f"In {names}, change values that are withheld ({outcome.effect})"
    return texts
