"""Times three reasons for each of 10,000 rows, on two workers: reasons.py FILE [KEY,KEY]"""

import sys
import time
from pathlib import Path

import numpy as np
import psutil

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from engine import workflows
from engine.data.dataset import ImportOptions
from engine.data.reading.files import read_file
from engine.inspection.reasons import top_reasons
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.validation.plan import Scheme
from tests.support import analysed

ROWS = 10_000


def processor_seconds():
    """Of this process and its workers, which other programs do not stretch."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:2]) for each in (own, *own.children()))


if __name__ == "__main__":
    dataset = read_file(Path(sys.argv[1]), ImportOptions())
    keys = sys.argv[2].split(",") if sys.argv[2:] else ["logistic", "boosting"]
    with Pool(2) as pool:
        analysis = analysed(pool, dataset, keys, scheme=Scheme(folds=2))
        problem = analysis.run.problem
        for key in keys:
            explainer = workflows.fit(analysis, key, pool, Control()).explainer
            start, used = time.perf_counter(), processor_seconds()
            top_reasons(
                explainer, problem.inputs, np.resize(problem.rows, ROWS), 3, pool, Control()
            )
            seconds, used = time.perf_counter() - start, processor_seconds() - used
            print(f"{key}: {seconds:.1f} s, with {used:.1f} s of processor time")
