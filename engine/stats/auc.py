"""AUC from scores: within folds, under bootstrap weights, and with DeLong's variance."""

import numpy as np

from engine.common.arrays import Array, ratio


class Ranking:
    """One class's scores, sorted once within each fold so that AUCs come cheaply."""

    def __init__(self, positive: Array, scores: Array, fold: Array | None = None) -> None:
        fold = np.zeros(len(scores), np.int32) if fold is None else fold
        order = np.argsort(scores)
        order = order[np.argsort(fold[order], kind="stable")]
        scores, fold = scores[order], fold[order]
        starts = np.r_[True, (scores[1:] != scores[:-1]) | (fold[1:] != fold[:-1])]
        self._positive = positive
        self._fold_of_tie = fold[starts]
        self._tie = np.empty(len(order), np.int32)
        self._tie[order] = np.cumsum(starts) - 1

    def _masses(self, weights: Array | None) -> tuple[Array, Array]:
        """Return the weight of positive and of negative rows at each distinct score."""
        both = np.bincount(2 * self._tie + self._positive, weights, 2 * len(self._fold_of_tie))
        return both[1::2].astype(float), both[::2].astype(float)

    def pairs(self, weights: Array | None = None) -> tuple[Array, Array]:
        """Count each fold's concordant positive-negative pairs (a tie is half), and all pairs."""
        positives, negatives = self._masses(weights)
        fold = self._fold_of_tie
        fold_positives, fold_negatives = np.bincount(fold, positives), np.bincount(fold, negatives)
        earlier_folds = np.cumsum(fold_negatives) - fold_negatives
        below = np.cumsum(negatives) - negatives / 2 - earlier_folds[fold]
        return np.bincount(fold, positives * below), fold_positives * fold_negatives

    def per_fold(self) -> Array:
        """Return each fold's AUC, which is NaN if it lacks positive or negative rows."""
        return ratio(*self.pairs())

    def influence(self) -> Array:
        """Return each row's placement over the size of its side, where there is one fold."""
        positives, negatives = self._masses(None)
        below = np.cumsum(negatives) - negatives / 2
        above = positives.sum() - np.cumsum(positives) + positives / 2
        placed = np.where(self._positive, below[self._tie], above[self._tie])
        return ratio(placed, positives.sum() * negatives.sum())


def left_out_aucs(pooled: Ranking, positive: Array, scores: Array, block: Array) -> Array:
    """Return the pooled AUC with each block of rows left out in turn."""
    positives = np.bincount(block, positive)
    negatives = np.bincount(block) - positives
    concordant, pairs = pooled.pairs()
    # A pair within a block is counted once from each of its rows.
    within_blocks = Ranking(positive, scores, block).pairs()[0]
    lost = np.bincount(block, pooled.influence()) * pairs - within_blocks
    return ratio(concordant - lost, (positives.sum() - positives) * (negatives.sum() - negatives))


def delong_error(influence: Array, y_true: Array) -> float:
    """Return DeLong's standard error of an AUC, or of a difference of two."""
    parts = [influence[y_true == code] for code in np.unique(y_true)]
    return float(np.sqrt(sum(len(part) * part.var(ddof=1) for part in parts if len(part) > 1)))
