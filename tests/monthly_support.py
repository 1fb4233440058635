"""A project that is carried from month to month, with no window."""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine import workflows
from engine.classifiers.entry import Choice
from engine.data.dataset import ImportOptions
from engine.data.selection import Selection
from engine.data.steps.cases import Cases
from engine.jobs.control import Control
from engine.monthly.refresh import prepare
from engine.prediction.model_cache import ModelCache
from engine.storage.sources import all_files
from engine.validation.plan import Plan, Scheme
from tests.support import InProcess

ALONE = InProcess(), Control()


def members(rows, seed, turn=0.0, shift=0.0, month=1):
    """`turn` swaps one driver for another, from 0 to 1, and `shift` raises everyone's log-odds."""
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=(3, rows)).round(3)
    risk = 1.2 * ((1 - turn) * a + turn * b) + 0.6 * c - 1 + shift + random.logistic(size=rows)
    return pd.DataFrame(
        {
            "id": [f"M{seed}-{number:05}" for number in range(rows)],
            "joined": [f"2024-{month:02}-{day:02}" for day in random.integers(1, 29, rows)],
            **{"a": a, "b": b, "c": c, "left": np.where(risk > 0, "Yes", "No")},
        }
    )


def table_plan(*steps, target="left"):
    selection = Selection(target, excluded=("joined",), steps=steps)
    return Plan(selection, (Choice("logistic"),), Scheme("k-fold", 3))


def log_plan(*later, ahead=60, as_of=()):
    steps = Cases("customer", "date", as_of, ahead), *later
    return Plan(
        Selection("again", excluded=("customer", "as_of"), steps=steps), (Choice("logistic"),)
    )


def until(log, day):
    return log[pd.to_datetime(log.date) <= pd.Timestamp("2023-01-01") + pd.Timedelta(days=day)]


def first_month(frame, path, plan):
    frame.to_csv(path, index=False)
    project = replace(workflows.open_source(path, ImportOptions(), *ALONE), plan=plan)
    return workflows.run(*workflows.review(project, Control()), *ALONE)


def changes_in(project):
    return workflows.find_changes(project, all_files(project), *ALONE, True)


def next_month(project, frame=None):
    if frame is not None:
        frame.to_csv(project.source, index=False)
    return prepare(project, changes_in(project), *ALONE, ModelCache())
