"""AUC from scores: within folds, under bootstrap weights, and with DeLong's variance."""

import numpy as np

from engine.common.arrays import Array, ratio
from engine.stats.sample import Sample


class SortedScores:
    """A two-class sample's scores, sorted once within each fold so that AUCs come cheaply."""

    def __init__(self, sample: Sample, scores: Array, fold: Array | None = None) -> None:
        fold = np.zeros(len(scores), np.int32) if fold is None else fold
        order = np.argsort(scores)
        order = order[np.argsort(fold[order], kind="stable")]
        ordered, fold = scores[order], fold[order]
        starts = np.r_[True, (ordered[1:] != ordered[:-1]) | (fold[1:] != fold[:-1])]
        self.sample = sample
        self._scores = scores
        self._fold_of_tie = fold[starts]
        self._tie = np.empty(len(order), np.int32)
        self._tie[order] = np.cumsum(starts) - 1

    def _masses(self, draws: Array | None) -> tuple[Array, Array]:
        """Return the weight of positive and of negative rows at each distinct score."""
        counts = self.sample.counts_by(self._tie, len(self._fold_of_tie), draws)
        return counts[:, 1].astype(float), counts[:, 0].astype(float)

    def pairs(self, draws: Array | None = None) -> tuple[Array, Array]:
        """Count each fold's concordant positive-negative pairs (a tie is half), and all pairs."""
        positives, negatives = self._masses(draws)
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
        placed = np.where(self.sample.y_true, below[self._tie], above[self._tie])
        return ratio(placed, positives.sum() * negatives.sum())

    def centred_influence(self) -> Array:
        """Return the derivative, by each row's weight, of the AUC's mean over folds.

        It is the row's placement less its fold's AUC, over the size of its side. Each is scaled so
        that their squares add up to DeLong's variance, which is unbiased.
        """
        positives, negatives = self._masses(None)
        fold, is_case = self._fold_of_tie, self.sample.y_true == 1
        cases, others = np.bincount(fold, positives), np.bincount(fold, negatives)
        below = np.cumsum(negatives) - negatives / 2 - (np.cumsum(others) - others)[fold]
        above = np.cumsum(cases)[fold] - np.cumsum(positives) + positives / 2
        own, aucs = fold[self._tie], self.per_fold()
        placed = np.where(is_case, below[self._tie], above[self._tie])
        side = rows = np.where(is_case, cases[own], others[own])
        if self.sample.weights is not None:
            sides = 2 * own + is_case
            rows = np.bincount(sides, self.sample.weights > 0)[sides]
        placement = ratio(placed, (cases + others)[own] - side)
        influence = ratio(placement - aucs[own], side * np.sqrt(ratio(rows - 1, rows)))
        return np.nan_to_num(influence) / max(np.count_nonzero(~np.isnan(aucs)), 1)

    def left_out(self, block_ids: Array) -> Array:
        """Return the AUC with each block of rows left out in turn, where there is one fold."""
        sample = self.sample
        negatives, positives = sample.counts_by(block_ids, block_ids.max() + 1).T.astype(float)
        concordant, pairs = self.pairs()
        # A pair within a block is counted once from each of its rows.
        within_blocks = SortedScores(sample, self._scores, block_ids).pairs()[0]
        lost = sample.sum_by(block_ids, self.influence()) * pairs - within_blocks
        pairs_left = (positives.sum() - positives) * (negatives.sum() - negatives)
        return ratio(concordant - lost, pairs_left)


def delong_error(influence: Array, sample: Sample) -> float:
    """Return DeLong's standard error of an AUC, or of a difference of two."""
    influence = sample.weighed(influence)
    parts = [influence[sample.y_true == code] for code in np.flatnonzero(sample.class_counts)]
    return float(np.sqrt(sum(len(part) * part.var(ddof=1) for part in parts if len(part) > 1)))
