"""A decision tree's rules, as a table."""

from dataclasses import dataclass

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.table import Coded, Field, Table
from engine.inspection.rules import Tree

_MANY_RULES = 30


@dataclass(frozen=True)
class _Rules:
    """The rules, each worded only when asked for, since a deep tree has many thousands."""

    tree: Tree

    def __len__(self) -> int:
        return len(self.tree.leaves)

    def __getitem__(self, row: int) -> str:
        return self.tree.node(int(self.tree.leaves[row])).rule

    def sort_keys(self) -> Array:
        return self.tree.leaves.astype(float)  # Neighbours in the tree start alike.


def rules_table(tree: Tree, classes: tuple[str, ...], code: int, threshold: float | None) -> Table:
    """List the leaves. `threshold` is for the class `code`, where there are two."""
    rows, shares = tree.rows[tree.leaves], tree.shares[tree.leaves]
    answers = shares.argmax(axis=1)
    if threshold is not None:
        answers = np.where(shares[:, code] >= threshold, code, 1 - code)
    fields = [
        Field("If", _Rules(tree)),
        Field("Then", Coded(answers, classes)),
        Field("Rows", rows, words.tally, "How many training rows the rule covers."),
        Field(f"Of them, {classes[code]}", (rows * shares[:, code]).round(), words.tally),
        Field("Share", shares[:, code], words.percent),
    ]
    note = "Counts are of the training rows, so the shares flatter a rule that covers few."
    if len(rows) > _MANY_RULES:
        note += " For fewer rules, set a depth of 3 or 4 in the tree's settings."
    return Table(f"The tree's {words.counted(len(rows), 'rule')}", fields, note)
