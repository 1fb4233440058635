"""SHIM"""

import numpy as np

from engine.common.arrays import Array
from engine.stats.sample import Sample


class Units(Sample):
    def __new__(cls, ids: Array, y_true: Array, classes: int, once: Array, rows: bool):  # type: ignore
        return Sample(y_true, classes, row_ids=np.asarray(ids))

    @staticmethod
    def of_groups(groups: Array, y_true: Array, classes: int) -> Sample:
        return Sample(y_true, classes, groups)
