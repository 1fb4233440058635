"""Runs a list of jobs with a rough cost each, and reports progress and the time left."""

import time
from collections import defaultdict
from collections.abc import Callable

import psutil

from engine.data.problem import Problem
from engine.jobs.control import Control, Progress
from engine.jobs.pool import Job, Outcome, Pool
from engine.model.preprocessor import level_limit
from engine.validation.fitting import Workload

_WORKER_BYTES = 500_000_000  # Libraries, and the encoded folds that a worker keeps.


def prepared_width(problem: Problem, one_hot: bool) -> int:
    categories = [column for column in problem.inputs if column.kind == "category"]
    most = level_limit(len(problem), len(categories)) if one_hot else 1
    widths = {"number": 1, "date": 7, "text": len(problem.classes) + 1}
    return sum(widths.get(each.kind) or min(len(each.levels), most) for each in problem.inputs)


def worker_bytes(problem: Problem) -> int:
    """Estimate the most memory that one worker needs."""
    per_row = 32 * prepared_width(problem, False) + 8 * prepared_width(problem, True)
    return _WORKER_BYTES + len(problem) * (per_row + 32 * len(problem.classes))


def free_bytes() -> int:
    return int(psutil.virtual_memory().available)


def worker_count(problem: Problem, cores: int) -> int:
    return max(1, min(cores, int(0.8 * free_bytes() // worker_bytes(problem))))


def run_batch(
    pool: Pool,
    work: Workload,
    costs: dict[Job, float],
    names: dict[str, str],
    deliver: Callable[[Outcome], None],
    control: Control,
    workers: int,
) -> None:
    """Run the jobs of `costs` in order. `names` says what to call each group of them."""
    left, start = dict(costs), time.monotonic()
    guessed: dict[str, float] = defaultdict(float)
    taken: dict[str, float] = defaultdict(float)

    def report() -> None:
        # A group's own jobs are the best guide to its pace, and all jobs so far the next best.
        overall = (sum(taken.values()) + 1) / (sum(guessed.values()) + 1)
        pace = {group: taken[group] / guessed[group] for group in guessed}
        seconds = sum(cost * pace.get(job.group, overall) for job, cost in left.items()) / workers
        spent, group = time.monotonic() - start, next(iter(left)).group
        control.report(Progress(spent / (spent + seconds + 1e-9), names[group], seconds, group))

    def arrive(outcome: Outcome) -> None:
        job = outcome.job
        if outcome.error is None:
            guessed[job.group] += costs[job] + 1e-9
            taken[job.group] += outcome.seconds
            left.pop(job, None)
        else:  # The rest of its group will not be run.
            for ended in [other for other in left if other.group == job.group]:
                del left[ended]
        deliver(outcome)
        if left:
            report()

    if costs:
        report()
        pool.run(costs, arrive, control, (work,), workers)
