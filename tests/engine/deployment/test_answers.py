"""Each export, run by the program that it is for, gives Foldwise's answers."""

import pytest

from engine import workflows
from tests import sharing_support as support

SUMS = {"baseline", "logistic", "plain-logistic", "additive", "lasso", "points"}
TREES = {"tree", "random-forest", "rotation-forest", "boosting", "blend"}


def suited(trials, suffix):
    return {
        name: trial
        for name, trial in trials.items()
        if any(
            way.suffix == suffix and not way.refusal for way in workflows.ways_to_share(trial.saved)
        )
    }


def classifiers(trials):
    return {trial.saved.card.choice.classifier for trial in trials.values()}


def check(name, trial, answers):
    try:
        trial.check(answers)
    except AssertionError as error:
        pytest.fail(f"{name}: {error}")


def test_the_query_in_sqlite_without_math_functions(trials, tmp_path):
    chosen = suited(trials, ".sql")
    assert classifiers(chosen) == SUMS | TREES
    for name, trial in chosen.items():
        query = trial.shared(tmp_path / "a.sql").read_text("utf-8")
        lacking = {"without": ()} if "steps" in name else {}
        for convert in (support.typed, str):
            table = support.in_sqlite(query, trial.cases, convert, **lacking)
            assert list(table)[: trial.cases.shape[1]] == list(trial.cases)
            check(name, trial, support.sql_answers(table, trial.saved.card.classes))


def test_the_page_in_chromium(trials, tmp_path):
    assert suited(trials, ".html") == trials
    jobs = [
        (trial.shared(tmp_path / f"{place}.html"), trial.cases)
        for place, trial in enumerate(trials.values())
    ]
    pages = dict(zip(trials, support.in_chromium(tmp_path, jobs), strict=True))
    for name, trial in trials.items():
        check(name, trial, support.page_answers(pages[name], trial.saved.card.classes))
        assert pages[name]["requests"] == 0
        assert not {"b", "i", "img"} & set(pages[name]["tags"])
    assert "“plan” has a value that" in pages["logistic"]["answers"][0]["remarks"]


def test_the_calculator_in_libreoffice(trials, tmp_path):
    chosen = suited(trials, ".xlsx")
    assert classifiers(chosen) == SUMS | {"tree"}
    jobs = [
        (trial.shared(tmp_path / f"{place}.xlsx"), trial.cases[:14], trial.saved.card.classes)
        for place, trial in enumerate(chosen.values())
    ]
    books = dict(zip(chosen, support.in_libreoffice(tmp_path, jobs), strict=True))
    for name, trial in chosen.items():
        check(name, trial, [answer[:2] for answer in books[name]])
    assert "“age” is far outside" in books["logistic"][3][2]
