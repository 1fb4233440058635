"""One column of new data on its way to a model, and what is remarked about it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from engine.data.checks.finding import Finding, Severity
from engine.data.checks.new_data import severity_for
from engine.data.dataset import Column, Dataset
from engine.data.names import BLANK_WORDS
from engine.data.reading.cells.raw_column import unique_strings_of
from engine.data.reading.cells.unique_strings import UniqueStrings
from engine.data.schema import ColumnSchema


@dataclass(frozen=True)
class IncomingColumn:
    schema: ColumnSchema
    column: Column
    dataset: Dataset
    blank_words: frozenset[str] = BLANK_WORDS  # These are never a new category.
    may_refuse: bool = True  # If most of its cells cannot be read.
    findings: list[Finding] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.column.name

    @cached_property
    def strings(self) -> UniqueStrings:
        return unique_strings_of(self.column)

    def remark(self, finding: Finding, rows: int = 0, severity: Severity | None = None) -> None:
        """Add a finding. Unless its severity is given, it is graver the more rows it touches."""
        if severity is None:
            severity = severity_for(rows / len(self.dataset))
        self.findings.append(replace(finding, columns=(self.schema.source,), severity=severity))
