"""What “foldwise recalibrate” prints."""

from collections.abc import Sequence
from pathlib import Path

from engine.cli import output
from engine.cli.output import Json
from engine.common import words
from engine.data.checks.finding import Finding
from engine.prediction.recalibration import Recalibrated
from engine.prediction.separate_test import Validated


def _scores_json(figures: Validated) -> Json:
    return {**figures.scores, **{f"{key}_interval": e for key, e in figures.intervals.items()}}


def answer(found: Recalibrated, findings: Sequence[Finding], path: Path) -> tuple[Json, str]:
    card, fit, table = found.model.card, found.fit, found.table()
    intercepts = dict(zip(card.classes, fit.intercepts, strict=True))
    as_json = {
        "out": str(path),
        "classifier": card.choice.classifier,
        "rows": fit.rows,
        "intercept": intercepts.get(card.plan.positive or ""),
        "intercepts": intercepts,
        "slope": fit.slope,
        "threshold": card.threshold,
        "before": _scores_json(found.before),
        "after": _scores_json(found.after),
        "findings": output.findings_json(findings),
    }
    parts = [found.summary, *(each.message for each in findings), output.table_text(table)]
    return as_json, "\n\n".join([*parts, f"Saved as {words.quoted(path)}."])
