"""A Finding as it is stored: its code and figures, from which it is worded again when shown.

Its sentences are stored too. They stand in when the figures are absent or no longer fit their
kind, so a kind of finding can be changed or removed without harm to anyone's file.
"""

from dataclasses import fields, replace
from typing import Literal, Self

import msgspec
import numpy as np
from msgspec import Struct

from engine.data.checks import catalogue  # noqa: F401  (loading it makes every kind known)
from engine.data.checks.finding import Finding, Remedy, Severity, WordedFinding
from engine.prediction import miscalibration  # noqa: F401  (and this one its own kinds)
from engine.storage.archive import Json

SeverityName = Literal["note", "advice", "warning"]
SEVERITIES: dict[SeverityName, Severity] = {
    "note": Severity.NOTE,
    "advice": Severity.ADVICE,
    "warning": Severity.WARNING,
}
_SEVERITY_NAMES = {severity: name for name, severity in SEVERITIES.items()}
_SHARED_FIELDS = {field.name for field in fields(Finding)}


class StoredFinding(Struct, frozen=True):
    code: str
    variant: str
    figures: Json | None
    seen: str
    why: str
    columns: tuple[str, ...]
    remedies: tuple[Remedy, ...]
    severity: SeverityName
    leaves_out: bool

    @classmethod
    def of(cls, finding: Finding) -> Self:
        return cls(
            code=finding.code,
            variant=finding.variant,
            figures=_figures(finding),
            seen=finding.seen,
            why=finding.why,
            columns=finding.columns,
            remedies=finding.remedies,
            severity=_SEVERITY_NAMES[finding.severity],
            leaves_out=finding.leaves_out,
        )

    def restore(self) -> Finding:
        finding = self._from_figures() or WordedFinding(self.code, self.seen, self.why)
        return replace(
            finding,
            columns=self.columns,
            remedies=self.remedies,
            severity=SEVERITIES[self.severity],
            leaves_out=self.leaves_out,
        )

    def _from_figures(self) -> Finding | None:
        kind = Finding.kinds.get((self.code, self.variant))
        if kind is None or self.figures is None:
            return None
        if set(self.figures) != {field.name for field in fields(kind)} - _SHARED_FIELDS:
            return None
        try:
            finding = msgspec.convert(self.figures | {"columns": self.columns}, kind)
            return finding if finding.message else None
        except (ValueError, LookupError, ArithmeticError, msgspec.ValidationError):
            return None


def _figures(finding: Finding) -> Json | None:
    if isinstance(finding, WordedFinding):
        return None
    own = [field.name for field in fields(finding) if field.name not in _SHARED_FIELDS]
    figures = {name: getattr(finding, name) for name in own}
    return dict(msgspec.to_builtins(figures, enc_hook=_plain_number))


def _plain_number(number: np.generic) -> object:
    return number.item()
