"""Writes a Model with its card, and opens one again, checked against its own stored answers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS
from engine.data.dataset import Column
from engine.data.schema import ColumnSchema
from engine.inspection.training_summary import TrainingSummary
from engine.model.model import Model
from engine.model.words import WordEncoder
from engine.prediction.model_card import ModelCard
from engine.prediction.trained_model import TrainedModel
from engine.stats.metrics import METRICS
from engine.storage.archive import open_archive, require, write_archive
from engine.storage.migrations import model_1
from engine.storage.model_schema import MODEL, ModelManifest, StoredCard
from engine.storage.schemas.model_parts import PartWriter, read_part

_ARRAYS = "arrays.bin"
_CHECK_ROWS = 24
_MOST_DIFFERING = 2  # Rounding on another processor may tip a row over a tree's threshold.
CheckRows = list[list[float | str | None]]


def write_model(saved: TrainedModel, path: Path) -> None:
    card, model = saved.card, saved.model
    writer, made_up = PartWriter(), _made_up_rows(saved)
    manifest = ModelManifest(
        card=StoredCard.of(card),
        check_inputs=made_up,
        check_outputs=_answers(saved, made_up),
        encoding=writer.write(model.encoding),
        members=writer.write(model.members),
        insight=None
        if saved.training_summary.is_estimated
        else writer.write(saved.training_summary),
    )
    write_archive(path, MODEL, manifest, {_ARRAYS: bytes(writer.arrays)})


def open_model(path: Path) -> TrainedModel:
    with open_archive(path, MODEL, ModelManifest) as (manifest, archive), np.errstate(all="ignore"):
        card = manifest.card.restored()
        _require_sound(card)
        if old := manifest.format_1:
            kinds = [column.kind for column in card.columns]
            encoding = model_1.old_encoding(old.preparation, kinds)
            members = (model_1.old_member(old, archive.read(model_1.ESTIMATOR)),)
            summary = None
        else:
            arrays = archive.read(_ARRAYS)
            encoding = read_part(manifest.encoding, arrays)
            members = read_part(manifest.members, arrays)
            summary = read_part(manifest.insight, arrays)
        require(members and len(encoding.encoders) == len(card.columns))
        model = card.applied_to(Model(card.classes, encoding, members))
        if summary is None:
            summary = TrainingSummary(model_1.guessed_summaries(model, card.columns), None)
        else:
            require(summary.fits(card.columns, len(card.classes)))
        saved = TrainedModel(card, model, summary)
        answers = _answers(saved, manifest.check_inputs)
        agree = np.isclose(answers, manifest.check_outputs, rtol=0, atol=1e-4).all(axis=1)
        require(len(answers) == _CHECK_ROWS and np.count_nonzero(~agree) <= _MOST_DIFFERING)
        return saved


def _require_sound(card: ModelCard) -> None:
    require(card.choice.classifier in CLASSIFIERS and card.plan.ranking in METRICS)
    require(card.columns and len(card.classes) >= 2)
    positive = card.plan.positive
    require(positive in card.classes if len(card.classes) == 2 else not positive)


def _made_up_rows(saved: TrainedModel) -> CheckRows:
    """With blanks, and with categories that the model never saw."""
    random = np.random.default_rng(0)
    columns = []
    for known, encoder in zip(saved.card.columns, saved.model.encoding.encoders, strict=True):
        if isinstance(encoder, WordEncoder):
            terms = [*encoder.terms[:1000], "other"]
            cells = [" ".join(random.choice(terms, 8)) for _ in range(_CHECK_ROWS)]
        elif known.kind == "category":
            cells = random.integers(len(known.levels) + 1, size=_CHECK_ROWS).tolist()
        else:
            cells = random.uniform(known.least or 0, known.most or 0, _CHECK_ROWS).tolist()
        is_blank = random.random(_CHECK_ROWS) < 0.05
        columns.append(
            [None if blank else cell for cell, blank in zip(cells, is_blank, strict=True)]
        )
    return [list(row) for row in zip(*columns, strict=True)]


def _answers(saved: TrainedModel, rows: CheckRows) -> list[list[float]]:
    pairs = zip(saved.card.columns, zip(*rows, strict=True), strict=True)
    columns = [_column(known, cells) for known, cells in pairs]
    return saved.model.predict_proba(columns, np.arange(len(rows))).tolist()


def _column(known: ColumnSchema, cells: Sequence[float | str | None]) -> Column:
    if known.kind == "text":
        import pyarrow as pa

        codes = np.array([-1 if cell is None else 0 for cell in cells])
        return Column(known.name, known.kind, codes, written=pa.array(cells, pa.string()))
    values = np.array(cells, float)
    if known.kind == "category":
        values = np.nan_to_num(values, nan=-1).astype(np.int32)
    return Column(known.name, known.kind, values)
