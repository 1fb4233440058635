"""The jobs that fit a run's folds, and what each outcome means for its classifiers.

What several classifiers need, as a blend needs its members, is fitted once. A blend's fold is
worked out here, as soon as its members' have arrived.
"""

import time
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from engine.classifiers.blend import learn_mix
from engine.classifiers.catalogue import CLASSIFIERS, members_of
from engine.classifiers.entry import Choice
from engine.common import words
from engine.jobs.pool import Job, Outcome
from engine.validation.fitting import FoldResult, fit_folds
from engine.validation.forecast import fold_seconds
from engine.validation.run import Run

_LEAST_JOB_SECONDS = 0.03  # Tiny fits travel together.
_MOST_JOBS_EACH = 200
_QUICK_SHARE = 0.1  # Of the slowest fit's time.


class Arrival(NamedTuple):
    """Some folds of every classifier whose bare choice is `fit`, or why there will be none."""

    fit: Choice
    folds: dict[int, FoldResult]
    error: str | None = None


class FoldJobs:
    def __init__(self, run: Run) -> None:
        self._run = run
        # Each fit goes by the name of a classifier that needs it: its own, if it is in the run.
        self._owners: dict[Choice, Choice] = {}
        for choice in sorted(run.unfinished, key=lambda each: len(members_of(each))):
            for member in members_of(choice):
                self._owners.setdefault(member, choice)
        # For each blend and fold, the members that have arrived.
        self._waiting: dict[Choice, dict[int, dict[Choice, FoldResult]]] = {
            choice.bare: defaultdict(dict) for choice in run.unfinished if members_of(choice)[1:]
        }

    def _blends_of(self, fit: Choice) -> list[Choice]:
        return [blend for blend in self._waiting if fit in members_of(blend)]

    def jobs(self, folds: range, workers: int) -> dict[Job, float]:
        """Return the jobs for these folds, with their costs.

        The quickest come first, so that rows appear early, and then the longest, so that the
        cores end together.
        """
        run = self._run
        each = {fit: fold_seconds(run.problem, run.plan, run.folds, fit) for fit in self._owners}
        quick = _QUICK_SHARE * max(each.values())
        jobs = {}
        for fit in sorted(each, key=lambda fit: (each[fit] > quick, -each[fit])):
            size = max(int(_LEAST_JOB_SECONDS / each[fit]), folds.stop // _MOST_JOBS_EACH)
            size = max(1, min(size, len(folds) // workers))
            for start in folds[::size]:
                own = range(start, min(start + size, folds.stop))
                arguments = fit, own, bool(self._blends_of(fit))
                jobs[Job(fit_folds, arguments, self._owners[fit].key)] = each[fit] * len(own)
        return jobs

    def arrivals(self, outcome: Outcome) -> Iterator[Arrival]:
        fit, folds, _ = outcome.job.arguments
        if outcome.error is not None:
            yield from self._failures(fit, outcome.error)
            return
        results = dict(zip(folds, outcome.value, strict=True))
        yield Arrival(fit, {fold: each._replace(inner=None) for fold, each in results.items()})
        for blend in self._blends_of(fit):
            waiting, members = self._waiting[blend], members_of(blend)
            for fold, result in results.items():
                waiting[fold][fit] = result
                if len(waiting[fold]) == len(members):
                    arrived = waiting.pop(fold)
                    yield Arrival(blend, {fold: _blended([arrived[each] for each in members])})

    def _failures(self, fit: Choice, error: str) -> Iterator[Arrival]:
        yield Arrival(fit, {}, error)
        owner = self._owners[fit].classifier
        needed = f"It needs {words.mid_sentence(CLASSIFIERS[owner].name)}, which has none."
        for blend in self._blends_of(fit):
            del self._waiting[blend]
            yield Arrival(blend, {}, error if owner == blend.classifier else needed)


def _blended(members: list[FoldResult]) -> FoldResult:
    start = time.thread_time()
    mix = learn_mix([each.inner for each in members])
    seconds = time.thread_time() - start
    return FoldResult(
        held_out=mix.of_probabilities([each.held_out for each in members]),
        on_training=mix.of_probabilities([each.on_training for each in members]),
        training_sample=members[0].training_sample,
        seconds=seconds + sum(each.seconds + each.inner_seconds for each in members),
        weights=tuple(mix.weights.tolist()),
    )
