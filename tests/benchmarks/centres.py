"""Whether leaving out one centre at a time holds its level, and its range holds a new centre.

python tests/benchmarks/centres.py [DATASETS]

Centres of 200 rows differ in their risk, their mix of cases and in how much
the columns say. The truth is the AUC of the model of all rows, in 20,000 people of one more centre.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from engine.evaluation.centres import across_centres, centres_of
from engine.stats.metrics import AUC
from engine.validation.plan import Scheme
from tests.support import InProcess, analysed


def centre(random, rows, signal, spread):
    values = random.normal(size=(rows, 3)) + random.normal(0, 0.3, 3)
    scores = signal * random.normal(1, spread) * values @ [0.8, 0.5, 0] + random.normal(-0.5, 0.4)
    frame = pd.DataFrame(values.round(3), columns=["a", "b", "c"])
    return frame.assign(y=np.where(scores + random.logistic(size=rows) > 0, "yes", "no"))


def hospitals(count, seed=0, signal=1, spread=0.25, rows=200):
    random = np.random.default_rng(seed)
    parts = [centre(random, rows, signal, spread).assign(site=f"H{at}") for at in range(count)]
    return pd.concat(parts, ignore_index=True)


def by_centre(frame, keys=("plain-logistic",), **plan):
    return analysed(
        InProcess(), frame, keys, target="y", scheme=Scheme("grouped", by="site"), **plan
    )


def trial(count, spread, seed):
    frame = hospitals(count, seed, 1, spread)
    analysis = by_centre(frame)
    low, high = across_centres(centres_of(analysis, analysis.best), AUC).new_centre
    new, inputs = centre(np.random.default_rng(10**6 + seed), 20_000, 1, spread), ["a", "b", "c"]
    model = LogisticRegression(C=1e6).fit(frame[inputs], frame.y)
    truth = roc_auc_score(new.y, model.decision_function(new[inputs]))
    noise = by_centre(hospitals(count, seed, 0, spread))
    return low <= truth <= high, high - low, bool(analysis.recommended), bool(noise.recommended)


if __name__ == "__main__":
    print("Centres | Spread | The range holds | Its width | Found | Found in noise")
    for count, spread in ((3, 0.25), (5, 0.25), (10, 0.25)):
        trials = [trial(count, spread, seed) for seed in range(int([*sys.argv, 200][1]))]
        holds, width, found, noise = np.mean(trials, axis=0)
        print(
            f"{count} | {spread} | {holds:.1%} | {width:.2f} | {found:.1%} | {noise:.1%}",
            flush=True,
        )
