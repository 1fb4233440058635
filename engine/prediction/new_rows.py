"""Rows that a model is to be applied to, with what the user has said about how they match it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.problem import Problem
from engine.data.steps.attachments import Attachment, table_of


@dataclass(frozen=True)
class NewRows:
    table: Attachment | None = None  # None: the project's own log, or its rows with no outcome.
    renamed: Mapping[str, str] = field(default_factory=dict)  # Where each model column is.
    classes: Mapping[str, str | None] = field(default_factory=dict)  # What each label means.
    # New tables for the model's joins, by the digest of the table that each had in training.
    joined: Mapping[str, Attachment] = field(default_factory=dict)
    as_of: str = ""  # The cut-off in a log. Empty for its last day.

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        return (*filter(None, [self.table]), *self.joined.values())

    def dataset(self, problem: Problem | None) -> Dataset:
        if self.table is not None:
            return table_of(self.table)
        if problem and problem.cut_offs:
            return problem.raw_log()
        if problem is None or not len(problem.unlabelled):
            raise InputError("Every row now has an outcome, so none is left to predict.")
        return problem.raw_rows().take(problem.unlabelled)

    def tables(self, problem: Problem | None) -> dict[str, Dataset]:
        """Return a table for each join. The problem's own serves where no other was given."""
        given = {digest: table_of(table) for digest, table in self.joined.items()}
        return {**(problem.joined_tables if problem else {}), **given}

    def with_joins_of(self, tables: Mapping[Attachment, Attachment]) -> "NewRows":
        """Let their tables also serve a model whose own tables have been read again."""
        pairs = ((old, new) for old, new in tables.items() if old.digest in self.joined)
        more = {new.digest: self.joined[old.digest] for old, new in pairs}
        return replace(self, joined={**self.joined, **more})
