"""Time and memory on generated tables that are long, wide, or have many classes.

python tests/benchmarks/scale.py FOLDER    (the tables are written there, and kept)
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from measure import foldwise

SHAPES = {
    "100k-rows": (100_000, 20, 2),
    "million-rows": (1_000_000, 20, 2),
    "wide": (200, 20_000, 2),
    "100-classes": (10_000, 20, 100),
}


def table(folder, name):
    path, (rows, columns, classes) = folder / f"{name}.csv", SHAPES[name]
    if not path.exists():
        random = np.random.default_rng(0)
        y_true = random.integers(classes, size=rows)
        values = random.normal(size=(rows, columns))
        values[:, :10] += random.normal(size=(classes, 10))[y_true] * (0.3 if classes == 2 else 1)
        values[:, 1] += 0.5 * values[:, 0] ** 2 * (y_true % 2)
        frame = pd.DataFrame(values.round(4)).add_prefix("x")
        for column in frame.columns[-4:]:
            frame[column] = random.choice(list("abcdef"), rows)
        frame.assign(label=[f"c{code}" for code in y_true]).to_csv(path, index=False)
    return path


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for name in sys.argv[2:] or SHAPES:
        run = foldwise(
            table(folder, name), "--folds", 5, "--classifiers", "naive-bayes,logistic,boosting"
        )
        fits = ", ".join(f"{key} {each['seconds']:.1f} s" for key, each in run.results.items())
        print(
            f"{name}: {run.seconds:.1f} s, largest process {run.largest_process:.2f} GiB ({fits})"
        )
