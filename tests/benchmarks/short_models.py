"""The points score and the short model, against logistic regression and FasterRisk.

    python tests/benchmarks/short_models.py FOLDER [PYTHON]

Each CSV file in FOLDER has a column `target`; those of two classes are used. Each is cut into
thirds, and each third is tested by what the other two taught. PYTHON is an interpreter that has
FasterRisk, which is given eight conditions, from each level and up to 20 cut-offs of each number.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

KEYS = ("logistic", "lasso", "points")


def thirds(path):
    """Yield the training and test rows of three stratified splits."""
    import random

    frame = pd.read_csv(path, dtype={"target": str})
    rows = list(range(len(frame)))
    random.Random(0).shuffle(rows)
    rows.sort(key=frame.target.__getitem__)
    for part in range(3):
        yield np.delete(rows, np.s_[part::3]), np.array(rows[part::3])


def ours(path):
    from engine.classifiers.catalogue import CLASSIFIERS
    from engine.classifiers.training import Training, fit_model
    from engine.data.reading.files import read_file
    from engine.data.selection import Selection
    from engine.validation.checked_plan import check_plan
    from engine.validation.plan import Plan, Scheme

    problem = check_plan(
        read_file(path), Plan(Selection("target"), scheme=Scheme("k-fold"))
    ).problem
    columns, found = problem.inputs, []
    for split in thirds(path):
        train, test = (np.flatnonzero(np.isin(problem.rows, each)) for each in split)
        learned = problem.sample.take(train)
        training = Training.of(columns, problem.rows[train], learned, problem.classes)
        figures = {}
        for key in KEYS:
            start = time.process_time()
            model = fit_model(CLASSIFIERS[key], {}, training, 0)
            figures[f"{key}, s"] = time.process_time() - start
            chances = model.predict_proba(columns, problem.rows[test])[:, 1]
            figures[key] = roc_auc_score(problem.y_true[test], chances)
            if key == "lasso":
                is_used = model.members[0].predictor.weights.any(axis=1)
                sources = model.encoding.preprocessor.sources("scaled")[is_used]
                figures["share of columns"] = len(set(model.encoding.owners[sources])) / len(
                    columns
                )
        found.append(figures)
    return pd.DataFrame(found).mean()


def faster_risk(path):
    from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer

    frame, found = pd.read_csv(path), []
    y = np.where(frame.pop("target").factorize()[0], 1.0, -1.0)
    for train, test in thirds(path):
        parts = []
        for name in frame:
            column = frame[name]
            if pd.api.types.is_numeric_dtype(column):
                cuts = np.unique(column.iloc[train].quantile(np.arange(1, 21) / 21, "lower"))
                parts += [*(column <= cut for cut in cuts), column.isna()]
            else:
                parts += [column == level for level in column.dropna().unique()]
        X = np.array(parts, float).T
        X = X[:, X[train].std(axis=0) > 0]
        start = time.process_time()
        optimiser = RiskScoreOptimizer(X[train], y[train], 8)
        optimiser.optimize()
        model = RiskScoreClassifier(*optimiser.get_models(0))
        seconds = time.process_time() - start
        found.append((roc_auc_score(y[test], model.predict_prob(X[test])), seconds))
    return pd.DataFrame(found, columns=["FasterRisk", "FasterRisk, s"]).mean()


def table_of(folder, measure):
    paths = [p for p in sorted(Path(folder).glob("*.csv")) if pd.read_csv(p).target.nunique() == 2]
    return pd.DataFrame({path.stem: measure(path) for path in paths}).T


if __name__ == "__main__":
    if sys.argv[1] == "--peer":
        table_of(sys.argv[2], faster_risk).to_csv(sys.argv[3])
        sys.exit()
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    table = table_of(sys.argv[1], ours)
    if sys.argv[2:]:
        with tempfile.TemporaryDirectory() as folder:
            out = Path(folder, "peer.csv")
            subprocess.run([sys.argv[2], __file__, "--peer", sys.argv[1], out], check=True)
            table = table.join(pd.read_csv(out, index_col=0))
    table.loc["mean"] = table.mean()
    print(table.round(3).to_string())
