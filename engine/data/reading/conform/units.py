"""New numbers in the unit that a model learned. No unit appears, goes or changes unremarked."""

import numpy as np

from engine.common.arrays import Array
from engine.data.checks import new_units
from engine.data.checks.finding import Severity
from engine.data.reading.cells.number_cells import NumberCells
from engine.data.reading.cells.number_forms import POWERS, is_currency, same_unit
from engine.data.reading.conform.found import ConformedColumn


def in_known_unit(found: ConformedColumn, cells: NumberCells, values: Array) -> Array:
    """By spelling, with NaN for a number in some other unit."""
    trained = found.known.notation.unit
    values = _as_format_1_read_sums(found, cells, values)
    for unit in dict.fromkeys(cells.units):
        if unit and same_unit(unit, trained):
            continue
        chosen = cells.where([each == unit for each in cells.units]) & ~np.isnan(values)
        counts = found.spellings.counts[chosen]
        if not unit:
            values[chosen] = without_unit(found, values[chosen], counts)
        elif counts.any():
            values[chosen] = _from_unit(found, unit, values[chosen], int(counts.sum()))
    return values


def without_unit(found: ConformedColumn, values: Array, counts: Array) -> Array:
    """Bare numbers. A workbook may hold 90% as 0.9, where a text file has 90."""
    trained = found.known.notation.unit
    if not trained or found.column.notation.unit == trained:
        return values
    sizes = np.abs(values)
    present = (sizes > 0) & (sizes < np.inf) & (counts > 0)
    if not present.any():
        return values
    largest = float(sizes[present].max())
    reach = _reach(found)
    if trained == "%" and largest <= max(reach / 40, 1 if reach > 5 else 0):
        found.remark(new_units.TakenAsPercent(found.name, largest))
        return np.round(values * 100, 12)
    rows = int(counts[present].sum())
    found.remark(new_units.UnitGone(found.name, trained, rows), severity=Severity.NOTE)
    return values


def _from_unit(found: ConformedColumn, unit: str, values: Array, rows: int) -> Array:
    known = found.known
    trained = known.notation.unit
    largest = float(np.abs(values).max())
    if unit == "%" and not trained and _reach(found) <= max(2, largest / 20):
        found.remark(new_units.TakenAsFraction(found.name, largest))
        return np.round(values / 100, 14)
    if power := POWERS.get(unit.casefold().rstrip(".")):
        full = np.round(values * 10**power, 6)
        fits_better = known.likely(full).sum() > known.likely(values).sum()
        is_thousands = unit == "k" and known.likely(full).all()
        if is_currency(trained) or (not trained and (fits_better or is_thousands)):
            found.remark(new_units.Multiplied(found.name, unit, rows, 10**power))
            return full
    # Format 1 kept only the currency of a unit such as '$ pcm'.
    if not trained or (known.places is None and trained == unit.split()[0]):
        found.remark(new_units.NewUnit(found.name, unit, rows), rows)
        return values
    found.remark(new_units.OtherUnit(found.name, trained, unit, rows), severity=Severity.WARNING)
    return np.full(len(values), np.nan)


def _as_format_1_read_sums(found: ConformedColumn, cells: NumberCells, values: Array) -> Array:
    """A model of format 1 that was trained on such cells as $180k learned them as 180."""
    known = found.known
    if known.places is not None or not any(form.power for form in cells.forms):
        return values
    short = values / np.array([10.0**form.power for form in cells.forms])[cells.shape]
    beyond_reason = np.abs(values) > 20 * _reach(found)
    return np.where(beyond_reason & known.likely(short), short, values)


def _reach(found: ConformedColumn) -> float:
    return max(abs(found.known.least or 0), abs(found.known.most or 0))
