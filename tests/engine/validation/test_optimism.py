from dataclasses import replace

import numpy as np
import pandas as pd
from pytest import approx

from engine import workflows
from engine.classifiers.entry import Choice
from engine.jobs.control import Control
from engine.reporting.charts.catalogue import CHART_SPECS
from engine.reporting.selection import ResultSelection
from engine.storage.project_file import open_project, save_project
from engine.validation.plan import Scheme
from engine.validation.studies.optimism import optimism
from tests.support import InProcess, analysed, noise, project_of


def overfitted():
    """Twelve columns, of which two matter, in 150 rows."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(150, 12)).round(3)).add_prefix("x")
    return frame.assign(y=(frame.x0 + frame.x1 / 2 + random.logistic(size=150) > 0.5) * 1)


def test_the_corrected_scores_are_those_of_rms_validate():
    """R's rms, with validate(lrm(y ~ .), B = 3000), gives these for the same table."""
    keys = ["plain-logistic", "tree"]
    analysis = analysed(InProcess(), overfitted(), keys, target="y", scheme=Scheme(folds=3))
    selection, spec = ResultSelection(analysis, keys[0]), CHART_SPECS["optimism"]
    assert spec.applies(selection) and not spec.applies(ResultSelection(analysis, "tree"))
    study = workflows.study("optimism", selection, InProcess(), Control())
    table = spec.build(ResultSelection(analysis, keys[0], studies=(study,)))
    apparent, corrected = (list(table.fields[at].values) for at in (1, 3))
    assert apparent == approx([(1 + 0.6451675) / 2, 1], abs=1e-4)
    assert corrected[0] == approx((1 + 0.5169781) / 2, abs=0.006)
    assert corrected[1] == approx(0.6882932, abs=0.03)


def test_a_short_model_chooses_its_columns_again_in_each_draw_and_the_study_is_kept(tmp_path):
    pool = InProcess()
    analysis = analysed(
        pool, noise(80, 30), [Choice("lasso", (("columns", 4),))], scheme=Scheme(folds=3)
    )
    study = optimism(analysis.run, analysis.run.plan.classifiers[0], pool, Control(), draws=20)
    save_project(replace(project_of(analysis), studies=(study,)), tmp_path / "p")
    selection = ResultSelection(analysis, "lasso", studies=open_project(tmp_path / "p").studies)
    _, apparent, excess, _, _ = (
        each.values[0] for each in CHART_SPECS["optimism"].build(selection).fields
    )
    assert apparent > 0.7 and excess > 0.12
