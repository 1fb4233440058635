"""The recommended classifier against CatBoost's defaults, on public tables.

python tests/benchmarks/quality.py FOLDER

Each CSV file in FOLDER has a column `target`. CatBoost runs on Foldwise's own five folds if it is
installed; otherwise its scores are read from the table in the README.md above FOLDER.
"""

import importlib.util
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import numpy as np
import pandas as pd

from engine.data.reading.files import read_file
from engine.data.selection import Selection
from engine.evaluation.analysis import Analysis
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.stats.metrics import AUC
from engine.validation import WARM_MODULES
from engine.validation.checked_plan import check_plan
from engine.validation.plan import Plan, Scheme
from engine.validation.runner import run_plan


def catboost_auc(path, run):
    if importlib.util.find_spec("catboost") is None:
        listed = (path.parents[1] / "README.md").read_text(encoding="utf-8")
        return float(re.search(rf"\| `{re.escape(path.name)}` \| ([\d.]+)", listed)[1])
    from catboost import CatBoostClassifier

    problem, folds = run.problem, run.folds
    X = pd.DataFrame({column.name: column.values[problem.rows] for column in problem.inputs})
    coded = [column.name for column in problem.inputs if column.is_coded]
    bins = {"border_count": 32} if X.shape[1] > 100 else {}
    scores = []
    for train, test in ((folds.train(fold), folds.test(fold)) for fold in range(len(folds))):
        model = CatBoostClassifier(verbose=0, allow_writing_files=False, cat_features=coded, **bins)
        model.fit(X.iloc[train], problem.y_true[train])
        probabilities = model.predict_proba(X.iloc[test])
        scores.append(AUC.of_probabilities(problem.sample.take(test), probabilities))
    return np.mean(scores)


if __name__ == "__main__":
    gains, losses, blends = [], [], []
    print("| File | CatBoost | Recommended | Best | Blend |")
    with Pool(warm=WARM_MODULES) as pool:
        for path in sorted(Path(sys.argv[1]).resolve().glob("*.csv")):
            checked = check_plan(read_file(path), Plan(Selection("target"), scheme=Scheme(folds=5)))
            analysis = Analysis(run_plan(checked, pool, Control()))
            peer = catboost_auc(path, analysis.run)
            pick, best = analysis.recommended or analysis.baseline, analysis.ranked[0]
            blend = analysis.evaluations["blend"].value(AUC)
            gains.append(pick.value(AUC) - peer)
            losses.append(best.value(AUC) - pick.value(AUC))
            blends.append(blend - peer)
            print(
                f"| {path.name} | {peer:.3f} | {pick.value(AUC):.3f} {pick.key} | "
                f"{best.value(AUC):.3f} {best.key} | {blend:.3f} |",
                flush=True,
            )
    print(f"Recommended less CatBoost: {np.mean(gains):+.4f}. The blend: {np.mean(blends):+.4f}.")
    print(f"The most given up to the best: {max(losses):.4f}.")
