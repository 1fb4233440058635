"""Applies a model to rows, and judges the answers: what has changed, and how well it did."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.checks.finding import Finding
from engine.data.dataset import Dataset
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.prediction.drift import Changes, changes_in
from engine.prediction.predictions import Predictions, guess_classes, predict
from engine.prediction.profit import case_values
from engine.prediction.ranking import RankedList
from engine.prediction.separate_test import SeparateTest
from engine.prediction.separate_tests import ClassMap, separate_test
from engine.prediction.trained_model import Tables, TrainedModel
from engine.stats.gains import GainsCurve

NO_RECORD = (
    "This model was saved by an earlier release, and holds no summary of its training rows or its "
    "held-out predictions. Run its data again and save it afresh."
)


@dataclass(frozen=True, eq=False)
class PredictionResult:
    predictions: Predictions
    findings: tuple[Finding, ...]
    changes: Changes | None  # None where the model has no track record to compare with.
    test: SeparateTest | None  # On the rows whose class is known.
    # Each label of the new data that is no class of the model, and the class that it is taken for.
    labels: dict[str, str | None] = field(default_factory=dict)

    def gains(self, ranked: RankedList, value_column: str | None) -> GainsCurve:
        """Return what the top of the list should hold, by held-out rows that had such chances."""
        record = self.predictions.card.record
        if record is None:
            raise InputError(NO_RECORD)
        assert ranked.code is not None
        values = case_values(ranked.dataset, ranked.rows[ranked.order], value_column)
        return record.chances[ranked.code].bands.expected_gains(ranked.scores[ranked.order], values)


def apply_model(
    model: TrainedModel,
    dataset: Dataset,
    pool: Pool,
    control: Control,
    rows: Array | None,
    renamed: Mapping[str, str],
    classes: ClassMap,
    tables: Tables,
) -> PredictionResult:
    """Predict. `renamed` says where the model's columns are, and `classes` what labels mean."""
    predictions = predict(model, dataset, pool, control, rows, renamed, tables)
    unknown = [label for label in predictions.label_names if label not in model.card.classes]
    labels = guess_classes(model.card, unknown) | dict(classes)
    return replace(_judge(model, [predictions], classes), labels=labels)


def score_models(
    models: Iterable[TrainedModel], dataset: Dataset, tables: Tables, pool: Pool, control: Control
) -> SeparateTest:
    """Test several models of one run on the same rows. The first is the one judged for drift."""
    first, predictions = None, []
    for model in models:
        first = first or model
        predictions.append(predict(model, dataset, pool, control, tables=tables))
        _require_outcomes(predictions[-1])
    assert first is not None
    test = _judge(first, predictions, {}).test
    assert test is not None
    return test


def _judge(
    first: TrainedModel, predictions: Sequence[Predictions], classes: ClassMap
) -> PredictionResult:
    changes = changes_in(first, predictions[0])
    findings = predictions[0].findings
    if changes and changes.finding:
        findings = (*findings, changes.finding)
    test, of_test = separate_test(predictions, classes, findings)
    return PredictionResult(predictions[0], (*findings, *of_test), changes, test)


def _require_outcomes(predictions: Predictions) -> None:
    card = predictions.card
    if not any(guess_classes(card, predictions.label_names).values()):
        raise InputError(
            f"A test needs the outcomes, and no row of {words.quoted(predictions.dataset.name)} "
            f"has one of {words.named(card.classes)} in {words.quoted(card.plan.selection.target)}."
        )
