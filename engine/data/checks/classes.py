"""Trouble with the classes themselves."""

from collections.abc import Iterator

import numpy as np

from engine.common import words
from engine.data.checks.finding import Finding, Remedy, Scene, Weight
from engine.data.names import BLANK_WORDS


def rare_classes(scene: Scene) -> Iterator[Finding]:
    problem, counts = scene.problem, scene.problem.counts
    rare = np.flatnonzero((counts < scene.folds) | ((counts < 20) & (counts < 0.01 * len(problem))))
    if not len(rare):
        return
    names, fewest = tuple(problem.classes[code] for code in rare), int(counts.min())
    remedies = []
    if len(problem.classes) - len(rare) >= 2:
        remedies.append(Remedy("Set these rows aside", "drop-classes", names))
    if len(problem.classes) > 2 and len(rare) < len(problem.classes) - (len(rare) == 1):
        merged = names if len(rare) > 1 else (*names, problem.classes[np.argsort(counts)[1]])
        remedies.append(Remedy(f"Merge {words.named(merged, 3)}", "merge-classes", merged))
    if 2 <= fewest < scene.folds:
        remedies.append(Remedy(f"Use {fewest} folds", "folds", number=fewest))
    sizes = (
        f"{words.quoted(problem.classes[c])} ({words.counted(counts[c], 'row')})" for c in rare
    )
    yield Finding(
        "rare-class",
        f"{words.listed(sizes)} {'is a rare class' if len(rare) == 1 else 'are rare classes'}.",
        "So few rows can hardly be learned, and their scores are mostly luck.",
        (problem.selection.target,),
        tuple(remedies),
    )


def imbalance(scene: Scene) -> Iterator[Finding]:
    problem = scene.problem
    share = problem.counts.max() / len(problem)
    if share >= 0.9 or (len(problem.classes) > 2 and share >= 0.75):
        largest = words.quoted(problem.classes[problem.counts.argmax()])
        yield Finding(
            "imbalance",
            f"{words.percent(share)} of the rows are {largest}.",
            f"Always answering {largest} is that accurate too, so judge by AUC and sensitivity"
            f"{', and adjust the threshold' * (len(problem.classes) == 2)}.",
            (problem.selection.target,),
            (Remedy("Rank by balanced accuracy", "rank-by", ("balanced_accuracy",)),),
        )


def blank_like_class(scene: Scene) -> Iterator[Finding]:
    problem = scene.problem
    names = tuple(
        name for name in problem.classes if name.casefold() in BLANK_WORDS - {"none", "-", "nil"}
    )
    if names and len(problem.classes) - len(names) >= 2:
        yield Finding(
            "blank-like-class",
            f"{words.named(names)} is taken as a class of its own.",
            "If it means that the answer is not known, these rows should be set aside.",
            (problem.selection.target,),
            (Remedy("Set these rows aside", "drop-classes", names),),
        )


def sorted_by_target(scene: Scene) -> Iterator[Finding]:
    problem = scene.problem
    in_blocks = np.count_nonzero(np.diff(problem.truth)) < len(problem.classes)
    if in_blocks and len(problem) - problem.counts.max() >= 5:
        yield Finding(
            "sorted-by-target",
            f"The rows are sorted by {words.quoted(problem.selection.target)}.",
            "The folds are shuffled, so that is safe, but any column that counts rows would give "
            "the class away.",
            (problem.selection.target,),
            weight=Weight.NOTE,
        )


def rows_set_aside(scene: Scene) -> Iterator[Finding]:
    for reason, count in scene.problem.set_aside:
        verb = "is" if count == 1 else "are"
        seen = f"{words.counted(count, 'row')} {reason} {verb} set aside."
        yield Finding("set-aside", seen, weight=Weight.NOTE)
