"""Grows a forest's trees with scikit-learn's compiled builder, which is not public.

On a small table its estimator spends longer checking than growing. A contract test holds the two
to the same tree.
"""

import math
from typing import Any

import numpy as np

from engine.common.arrays import Array

_UNLIMITED = 2**31 - 1


class TreeGrower:
    """Each question is the best by Gini's impurity, among a random draw of the columns.

    With `random_splits`, each of those columns offers one random split point, as in extra trees
    (Geurts, Ernst and Wehenkel, 2006).
    """

    def __init__(self, classes: int, depth: int, leaf: int, random_splits: bool, seed: int) -> None:
        self._classes = np.array([classes], np.intp)
        self._depth, self._leaf = depth or _UNLIMITED, leaf
        self._random_splits = random_splits
        self._random = np.random.RandomState(seed)

    def grow(self, X: Array, y_true: Array, weights: Array) -> Any:
        """Return a compiled tree, whose `predict` gives the classes' shares."""
        from sklearn.tree._criterion import Gini
        from sklearn.tree._splitter import BestSplitter, RandomSplitter
        from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

        drawn, leaf = max(1, math.isqrt(X.shape[1])), self._leaf
        kind = RandomSplitter if self._random_splits else BestSplitter
        splitter = kind(Gini(1, self._classes), drawn, leaf, 0.0, self._random, None)
        tree = Tree(X.shape[1], self._classes, 1)
        builder = DepthFirstTreeBuilder(splitter, 2 * leaf, leaf, 0.0, self._depth, 0.0)
        builder.build(
            tree, np.asfortranarray(X), y_true[:, None].astype(float), weights.astype(float), None
        )
        return tree
