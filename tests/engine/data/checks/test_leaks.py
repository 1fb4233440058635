import numpy as np
import pytest

from engine.data.checks.finding import Severity
from engine.validation.plan import AUTOMATIC, Scheme
from tests import tables
from tests.support import blobs, codes, noise, reviewed


def leaks(checked):
    return [each.columns[0] for each in checked.findings if each.code == "leak"]


@pytest.mark.parametrize(
    "made",
    [
        lambda y: np.where(y == "d", "yes", "no"),
        lambda y: np.where(y >= "c", 1, 0),
        lambda y: np.where(y == "a", "none", np.resize(["p", "q", "r"], len(y))),
        lambda y: (y == "d") * np.linspace(5, 90, len(y)).round(2),
    ],
    ids=["one class", "two classes", "one of several values", "zero elsewhere"],
)
def test_a_column_that_gives_away_some_classes_is_left_out(made):
    frame = noise(labels=list("abcd"))
    frame.insert(0, "part", made(frame.y))
    checked = reviewed(frame)
    assert leaks(checked) == ["part"] and checked.problem.unused == ("part",)
    insisted = reviewed(frame, selection={"included": ("part",)})
    assert codes(insisted)["leak"].severity == Severity.WARNING and not insisted.problem.unused


def test_a_measure_in_which_one_class_stands_apart_is_no_leak():
    frame = blobs(list("abc"), 50).assign(
        x0=lambda f: np.resize(np.arange(7) / 7, 150) + 9 * (f.y == "a")
    )
    assert "x0" not in leaks(reviewed(frame))


def followed(time, target):
    random = np.random.default_rng(0)
    event, end = random.exponential(900, 300), random.uniform(200, 1500, 300)
    frame = noise(300).drop(columns="y")
    return frame.assign(**{time: np.minimum(event, end).round(), target: (event < end).astype(int)})


@pytest.mark.parametrize(
    ("time", "target"),
    [
        ("time", "status"),
        ("futime", "death"),
        ("Survival Months", "outcome"),
        ("follow_up_days", "y"),
        ("days_to_churn", "churn"),
        ("duration", "event"),
        ("time", "DEATH_EVENT"),
    ],
)
def test_a_follow_up_time_is_left_out(time, target):
    checked = reviewed(followed(time, target))
    assert leaks(checked) == [time] and checked.problem.unused == (time,)


@pytest.mark.parametrize(
    ("time", "target"),
    [
        ("tenure", "churn"),
        ("age_years", "death"),
        ("time", "won"),
        ("duration", "status"),
        ("follow_up_calls", "status"),
    ],
)
def test_other_lengths_of_time_are_kept(time, target):
    assert not leaks(reviewed(followed(time, target)))


@pytest.mark.parametrize("scheme", [AUTOMATIC, Scheme(), Scheme("grouped", by="patient")], ids=str)
def test_a_leak_is_judged_by_group(scheme):
    frame = tables.visits(0)
    frame.insert(1, "bill", 100 * (frame.y == "yes") + frame.age)
    checked = reviewed(frame, scheme=scheme)
    assert leaks(checked) == ["bill"] and "age" not in checked.problem.unused


def test_a_measure_that_only_tells_copies_or_unnamed_subjects_apart_is_no_leak():
    assert not leaks(reviewed(tables.measured(0, 100, signal=0).loc[np.arange(400) % 100]))
    checked = reviewed(tables.visits(0).drop(columns="patient"), scheme=AUTOMATIC)
    assert not leaks(checked) and checked.scheme == Scheme("grouped", by="age")
