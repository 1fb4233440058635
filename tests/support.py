"""Generated tables, and short ways to put them through the real engine."""

import os
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine import workflows
from engine.classifiers.entry import Choice
from engine.data.dataset import ImportOptions
from engine.data.reading.files import read_file, read_pasted
from engine.data.selection import Selection
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.jobs.pool import Outcome
from engine.prediction import trained_model
from engine.storage.model_file import write_model
from engine.storage.project import Project
from engine.validation.checked_plan import check_plan
from engine.validation.fitting import fit_all_rows, fit_choice
from engine.validation.plan import Plan, Scheme
from engine.validation.run import FoldFacts, Result, Run
from engine.validation.runner import baseline_result, make_workload, run_plan

ROOT = Path(__file__).resolve().parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
AWKWARD = ["≥ 5 µg", "$10_$20", "_other", "<b>x</b>", "東京", "=1+1"]


def shared(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip("the public datasets are not beside the checkout")
    return path


def skip_without(what):
    """`.ci/run` installs every program and font that a test needs, so there this is a failure."""
    if os.environ.get("FOLDWISE_TEST_EVERYTHING"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


def read_shared(name, sheet=None):
    return read_file(shared(name), ImportOptions(sheet=sheet))


def people(rows=240, seed=0):
    """Two classes that follow `age` and `plan`, with an ID, blanks and one idle column."""
    random = np.random.default_rng(seed)
    age, plan = random.normal(50, 10, rows).round(1), random.choice(["basic", "plus", "pro"], rows)
    risk = (age - 50) / 6 + 1.5 * (plan == "basic") - 1.2 + random.logistic(size=rows)
    spend = np.where(random.random(rows) < 0.1, np.nan, random.gamma(2, 30, rows).round(2))
    ids = [f"C{number:05}" for number in random.permutation(rows)]
    columns = {"id": ids, "age": age, "plan": plan, "spend": spend}
    return pd.DataFrame(columns | {"left": np.where(risk > 0, "Yes", "No")})


def noise(rows=200, columns=5, seed=0, labels=("a", "b")):
    values = np.random.default_rng(seed).normal(size=(rows, columns)).round(4)
    return pd.DataFrame(values).add_prefix("x").assign(y=np.resize(labels, rows))


def blobs(labels, rows_each=20, seed=0):
    frame = noise(rows_each * len(labels), 4, seed, labels)
    centres = 2 * np.random.default_rng(seed).normal(size=(len(labels), 4))
    frame.iloc[:, :4] += np.resize(centres, (len(frame), 4))
    return frame


def patients(count, rows_each, within=0.2, seed=0):
    """Each patient has one class, by turns, and columns that only tell who it is."""
    random = np.random.default_rng(seed)
    patient = np.repeat(np.arange(count), rows_each)
    values = random.normal(size=(count, 5))[patient]
    values += within * random.normal(size=values.shape)
    frame = pd.DataFrame(values.round(3)).add_prefix("x")
    frame.insert(0, "patient", [f"P{number:03}" for number in patient])
    return frame.assign(y=np.where(patient % 2, "yes", "no"))


def sites(count, rows_each, seed=0):
    """The class follows the site's altitude, and nothing within a site."""
    random = np.random.default_rng(seed)
    site = np.repeat(np.arange(count), rows_each)
    altitude = np.linspace(-3, 3, count).round(2)[site]
    positive = altitude + random.logistic(size=len(site)) > 0
    columns = {"site": [f"S{number}" for number in site], "altitude": altitude}
    columns["x"] = random.normal(size=len(site)).round(3)
    return pd.DataFrame(columns).assign(y=np.where(positive, "yes", "no"))


def write_ods(path, rows):
    def cell(value):
        kind = (
            'office:value-type="string"'
            if isinstance(value, str)
            else f'office:value-type="float" office:value="{value}"'
        )
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    body = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:body><table:table table:name="S">{body}</table:table></office:body>',
        )


def raised(dataset):
    return " ".join(note.message for note in dataset.notes if not note.quiet)


def dataset_of(table):
    if isinstance(table, pd.DataFrame):
        return read_pasted(table.to_csv(index=False))
    return read_pasted(table) if isinstance(table, str) else table


def reviewed(table, keys=("logistic",), target=None, selection=None, **plan):
    dataset = dataset_of(table)
    chosen = Selection(target or dataset.columns[-1].name, **(selection or {}))
    choices = tuple(Choice(key) if isinstance(key, str) else key for key in keys)
    return check_plan(dataset, Plan(chosen, choices, **{"scheme": Scheme()} | plan))


def analysed(pool, table, keys=("logistic",), **plan):
    return Analysis(run_plan(reviewed(table, keys, **plan), pool, Control()))


class InProcess:
    """Stands in for a Pool inside a worker, which cannot have workers of its own."""

    size = 1
    low_priority = False

    def run(self, jobs, deliver, control, shared=(), most_workers=None):
        for job in jobs:
            deliver(Outcome(job, job.function(*shared, *job.arguments)))

    def call(self, function, *arguments, control=None):
        return function(*arguments)


def project_of(analysis):
    return Project(analysis.run.problem.source, analysis.run.plan, analysis.run)


def separate_test_on(analysis, path, pool):
    return workflows.with_test_on(project_of(analysis), analysis, path, pool, Control()).test


def final_model(run, choice):
    return fit_all_rows(make_workload(run.problem, run.plan, run.folds), choice)


def saved_model(pool, analysis, key, folder):
    path, _run = folder / f"{key}.foldwise-model", analysis.run
    write_model(
        trained_model.fit(analysis, key, pool, Control()),
        path,
    )
    return path


def fitted_on(run, choice, rows, columns):
    """The probabilities of other `columns`, by a model of these rows of the run."""
    work = make_workload(run.problem, run.plan, run.folds)
    fitted = fit_choice(work, choice, rows, work.training(rows), work.seed)
    return fitted.model.predict_proba(columns, np.arange(len(columns[0].values)))


def with_predictions(y_true, probabilities, **plan):
    """An analysis of given held-out probabilities, one row of them for each row of `truth`."""
    frame = pd.DataFrame({"x": np.arange(len(y_true)) % 3 + 0.5, "y": y_true})
    checked = reviewed(frame, selection={"included": ("x",)}, **plan)
    folds, problem = checked.folds, checked.problem
    facts = (FoldFacts(0.1, 1.0, 1.0),) * len(folds)
    predictions = np.asarray(probabilities, float)[folds.rows]
    result = Result("logistic", "fitted", Choice("logistic"), None, predictions, facts)
    results = (baseline_result(problem, folds), result)
    return Analysis(Run(checked.plan, problem, checked.scheme, folds, (), results))


def rethought(analysis, **changes):
    return Analysis(analysis.run, analysis, replace(analysis.run.plan, **changes))


def codes(checked):
    return {finding.code: finding for finding in checked.findings}
