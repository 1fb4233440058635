"""Automatic validation: chooses the scheme that neither flatters a table nor punishes it."""

from engine.validation.plan import Scheme
from engine.validation.schemes import SCHEMES

# Up to so many independent rows, the folds are drawn so many times.
REPEATS = ((1000, 5), (2000, 3), (4000, 2))


def filled_in(asked: Scheme, n_units: int) -> Scheme:
    """Return the scheme with the folds and repeats that the user has left open."""
    repeats = next((count for most, count in REPEATS if n_units <= most), 1)
    folds = max(2, min(SCHEMES["k-fold"].folds, n_units))
    return Scheme("k-fold", asked.folds or folds, asked.repeats or repeats)
