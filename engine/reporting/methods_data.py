"""The part of the methods that says which rows were used, and what was done to their columns."""

from collections.abc import Iterator

from engine.common import words
from engine.data.problem import Problem
from engine.evaluation.analysis import Analysis
from engine.model.preprocessor import level_limit
from engine.validation.run import Result


def data_sentences(analysis: Analysis) -> Iterator[str]:
    run, problem = analysis.run, analysis.run.problem
    classes = f"{len(problem.classes)} classes"
    if analysis.positive is not None:
        classes += f", with {words.quoted(run.plan.positive)} as the positive class"
    yield (
        f"We predicted {words.quoted(problem.selection.target)} ({classes}) in "
        f"{words.counted(len(problem), 'row')}."
    )
    if outcomes := [each for each in problem.outcomes if not each.renames]:
        steps = "; ".join(
            f"({number}) {words.mid_sentence(outcome.describe())}"
            for number, outcome in enumerate(outcomes, 1)
        )
        count = words.counted(len(outcomes), "step")
        yield f"The table was first prepared in {count}: {steps}."
    for rows in problem.set_aside:
        yield f"We set aside {rows.describe()}."


def preparation_sentences(problem: Problem, fitted: list[Result]) -> Iterator[str]:
    forms = {result.classifier.form for result in fitted if result.classifier}
    numbers = [column for column in problem.inputs if not column.is_coded]
    categories = [column for column in problem.inputs if column.kind == "category"]
    yield "All preparation was learned from the training rows of each fold."
    if numbers:
        yield "Numbers were standardised."
    if any(column.blank[problem.rows].any() for column in numbers):
        handling = ["replaced by the mean and flagged"] if forms - {"coded"} else []
        handling += ["skipped by naive Bayes"] if "coded" in forms else []
        yield f"Missing numbers were {', or '.join(handling)}."
    if categories:
        ways = {
            "scaled": "one-hot encoded",
            "ranked": "ordered by their class shares for tree methods",
            "coded": "counted for naive Bayes",
        }
        yield f"Categories were {', or '.join(ways[form] for form in ways if form in forms)}."
    if any(column.blank[problem.rows].any() for column in categories):
        yield "A blank was a category of its own."
    most = level_limit(len(problem), len(categories))
    if any(len(column.levels) > most for column in categories):
        yield f"Only a column's {most} commonest categories were kept apart."
    if any(column.kind == "date" for column in numbers):
        yield "Dates were expanded into day, season, hour and weekday."
    if texts := [column.name for column in problem.inputs if column.kind == "text"]:
        yield (
            f"Free text ({words.named(texts)}) became its length and a score for each class: ridge "
            "regression on the TF-IDF of its words and word pairs, cross-fitted within the "
            "training rows."
        )
