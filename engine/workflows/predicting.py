"""Applying a model to rows: their list, what has changed, and how well it did."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.files import Guard
from engine.common.table import Table
from engine.data.checks.finding import Finding
from engine.data.dataset import Dataset, ImportOptions
from engine.data.steps.kinds import Attachment
from engine.evaluation.analysis import Analysis
from engine.evaluation.evaluation import Evaluation
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.prediction.changes import Changes
from engine.prediction.profit import ExpectedProfit, worth_of
from engine.prediction.ranking import RankedList
from engine.prediction.separate_test import SeparateTest
from engine.reporting.writers.sheets import write_table
from engine.stats.gains import GainsCurve
from engine.workflows.models import fit, joined_tables
from engine.workflows.opening import Source, read

if TYPE_CHECKING:
    from engine.prediction.trained_model import Tables, TrainedModel

if TYPE_CHECKING:
    from engine.prediction.predictions import Predictions

OLD_MODEL = (
    "This model was saved by an earlier release, and holds no summary of its training rows or its "
    "held-out predictions. Run its data again and save it afresh."
)


@dataclass(frozen=True, eq=False)
class PredictionResult:
    predictions: Predictions
    findings: tuple[Finding, ...]
    changes: Changes | None  # A model of format 1 cannot tell.
    test: SeparateTest | None  # On the rows whose class is known.
    # Each label of the new data that is no class of the model, and the class that it is taken for.
    labels: dict[str, str | None] = field(default_factory=dict)

    def catch(self, listing: RankedList, value_column: str | None) -> GainsCurve:
        """What the top of its list should hold, by held-out rows that had such chances."""
        record = self.predictions.card.record
        if record is None:
            raise InputError(OLD_MODEL)
        assert listing.code is not None
        worth = worth_of(listing.dataset, listing.rows[listing.order], value_column)
        return record.chances[listing.code].bands.catch(listing.scores[listing.order], worth)


def predict(
    saved: TrainedModel,
    dataset: Dataset,
    pool: Pool,
    control: Control,
    rows: Array | None = None,
    renamed: Mapping[str, str] | None = None,
    classes: Mapping[str, str | None] | None = None,
    tables: Tables | None = None,
) -> PredictionResult:
    """`renamed` says where the model's columns are, and `classes` what the data's labels mean."""
    from engine.prediction import matching, predictions

    scored = predictions.predict(saved, dataset, pool, control, rows, renamed, tables)
    strange = [label for label in scored.label_names if label not in scored.card.classes]
    labels = matching.guess_classes(saved.card, strange) | dict(classes or {})
    return replace(_judged(saved, [scored], classes), labels=labels)


def _judged(
    saved: TrainedModel, models: Sequence[Predictions], classes: Mapping[str, str | None] | None
) -> PredictionResult:
    """`saved` made the first of the predictions."""
    from engine.prediction.drift import changes_in
    from engine.prediction.separate_tests import separate_test

    scored = models[0]
    changes = changes_in(saved, scored)
    known = scored.findings
    if changes and changes.finding:
        known = (*known, changes.finding)
    test, found = separate_test(models, classes, known)
    return PredictionResult(scored, (*known, *found), changes, test)


def separate_test_of(analysis: Analysis, path: Path, pool: Pool, control: Control) -> SeparateTest:
    """Every classifier of a run, fitted on all of its rows, on the rows of this file."""
    from engine.prediction import predictions

    fitted = [each.key for each in analysis.ranked if each.result.source == "fitted"]
    if not fitted:
        raise InputError("No classifier was fitted, so there is none to test on other rows.")
    leader = fit(analysis, fitted[0], pool, control)
    dataset = read(path, leader.import_options, pool, control)
    tables = joined_tables(analysis.run.problem)
    scored = []
    for key in fitted:
        saved = leader if key == fitted[0] else fit(analysis, key, pool, control)
        scored.append(predictions.predict(saved, dataset, pool, control, tables=tables))
        _require_outcomes(scored[-1])
    test = _judged(leader, scored, None).test
    assert test is not None
    return replace(test, source=str(path.resolve()))


def _require_outcomes(scored: Predictions) -> None:
    from engine.prediction.matching import guess_classes

    if not any(guess_classes(scored.card, scored.label_names).values()):
        raise InputError(
            f"A test needs the outcomes, and no row of {words.quoted(scored.dataset.name)} has "
            f"one of {words.named(scored.card.classes)} in "
            f"{words.quoted(scored.card.plan.selection.target)}."
        )


def attach_as(
    source: Source, options: ImportOptions, renamed: Mapping[str, str], pool: Pool, control: Control
) -> Attachment:
    """A test's rows, to append. `renamed` says where they have each of the model's columns."""
    from engine.data.steps.attachments import attached

    dataset = read(source, options, pool, control)
    names = {found: name for name, found in renamed.items()}
    kept = (each for each in dataset.columns if each.name in names or each.name not in renamed)
    columns = tuple(replace(each, name=names.get(each.name, each.name)) for each in kept)
    path = source if isinstance(source, Path) else None
    return attached(replace(dataset, columns=columns), path)


def reasons(
    saved: TrainedModel,
    listing: RankedList,
    chosen: Array,
    count: int,
    pool: Pool,
    control: Control,
) -> list[Sequence[str]]:
    """The first reason of each of these positions in the list, then the second, and so on."""
    from engine.inspection.reasons import top_reasons

    rows = listing.rows[np.asarray(chosen)]
    explainer = saved.explainer
    found = top_reasons(explainer, listing.inputs, rows, count, pool, control, listing.code)
    return [found.texts(rank) for rank in range(count)]  # type: ignore[misc]


def about_list(
    source: PredictionResult | tuple[Analysis, Evaluation],
    kept: int,
    rows: int,
    outlook: ExpectedProfit | None = None,
) -> Table:
    """Of new rows, or of the validated ones."""
    from engine.reporting import list_notes

    if isinstance(source, PredictionResult):
        notes = list_notes.about_predictions(source.predictions, source.findings)
    else:
        notes = list_notes.about_validated(*source)
    return list_notes.about_sheet(notes, kept, rows, outlook)


def export_list(table: Table, about: Table, path: Path, guard: Guard) -> list[str]:
    """A workbook has the list on its first sheet, and where it came from on the second."""
    guard.require_safe(path)
    return write_table(table, path, [about])
