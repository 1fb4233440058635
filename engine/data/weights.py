"""A column of sampling weights."""

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.kinds import as_kind

_MOST_NAMED = 12


def sampling_weights(dataset: Dataset, name: str, rows: Array) -> Array:
    """Return the weights of these rows, or raise InputError with the rows that have none."""
    column = as_kind(dataset.column(name), "number", dataset)
    values, quoted = column.values[rows], words.quoted(column.name)
    for is_wrong, fault in ((np.isnan(values), "blank or no number"), (values < 0, "negative")):
        if count := int(is_wrong.sum()):
            numbers = dataset.row_numbers[rows[is_wrong][:_MOST_NAMED]].tolist()
            raise InputError(
                f"The weight {quoted} is {fault} in {words.counted(count, 'row')}: "
                f"{'row' if count == 1 else 'rows'} {words.listed(numbers, _MOST_NAMED, count)}. "
                "Mend them, or leave them out with the step “Keep rows”."
            )
    if not values.any():
        first, last = dataset.row_numbers[rows[[0, -1]]].tolist()
        raise InputError(
            f"The weight {quoted} is 0 in all of rows {first} to {last}, so none would count. "
            "Choose another column of weights."
        )
    return values
