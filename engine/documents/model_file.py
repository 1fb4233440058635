"""Writes a Model with its card, and opens one again, checked against its own stored answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.classifiers.catalogue import CLASSIFIERS
from engine.data.dataset import Column
from engine.data.known.column import KnownColumn
from engine.documents.archive import open_archive, require, write_archive
from engine.documents.model_schema import MODEL, Manifest, ModelCard, StoredCard
from engine.documents.schemas import model_format_1
from engine.documents.schemas.model_parts import PartWriter, read_part
from engine.metrics.catalogue import METRICS
from engine.model.model import Model

_ARRAYS = "arrays.bin"
_CHECK_ROWS = 24
_MOST_DIFFERING = 2  # Rounding on another processor may tip a row over a tree's threshold.
Rows = list[list[float | str | None]]


@dataclass(frozen=True, eq=False)
class SavedModel:
    card: ModelCard
    model: Model


def write_model(saved: SavedModel, path: Path) -> None:
    card, model = saved.card, saved.model
    writer, made_up = PartWriter(), _made_up_rows(card.columns)
    manifest = Manifest(
        card=StoredCard.of(card),
        check_inputs=made_up,
        check_outputs=_answers(saved, made_up),
        encoding=writer.write(model.encoding),
        members=writer.write(model.members),
    )
    write_archive(path, MODEL, manifest, {_ARRAYS: bytes(writer.arrays)})


def open_model(path: Path) -> SavedModel:
    with open_archive(path, MODEL, Manifest) as (manifest, archive), np.errstate(all="ignore"):
        card = manifest.card.restored()
        _require_sound(card)
        if old := manifest.format_1:
            kinds = [column.kind for column in card.columns]
            encoding = model_format_1.old_encoding(old.preparation, kinds)
            members = (model_format_1.old_member(old, archive.read(model_format_1.ESTIMATOR)),)
        else:
            arrays = archive.read(_ARRAYS)
            encoding = read_part(manifest.encoding, arrays)
            members = read_part(manifest.members, arrays)
        saved = SavedModel(card, card.applied_to(Model(card.classes, encoding, members)))
        answers = _answers(saved, manifest.check_inputs)
        agree = np.isclose(answers, manifest.check_outputs, rtol=0, atol=1e-4).all(axis=1)
        require(len(answers) == _CHECK_ROWS and np.count_nonzero(~agree) <= _MOST_DIFFERING)
        return saved


def _require_sound(card: ModelCard) -> None:
    require(card.choice.classifier in CLASSIFIERS and card.plan.ranking in METRICS)
    require(card.columns and len(card.classes) >= 2)
    positive = card.plan.positive
    require(positive in card.classes if len(card.classes) == 2 else not positive)


def _made_up_rows(columns: Sequence[KnownColumn]) -> Rows:
    """With blanks, and with categories that the model never saw."""
    random = np.random.default_rng(0)
    values = np.column_stack(
        [
            random.integers(len(column.levels) + 1, size=_CHECK_ROWS).astype(float)
            if column.kind == "category"
            else random.uniform(column.least or 0, column.most or 0, _CHECK_ROWS)
            for column in columns
        ]
    )
    values[random.random(values.shape) < 0.05] = np.nan
    return [[None if math.isnan(value) else value for value in row] for row in values.tolist()]


def _answers(saved: SavedModel, rows: Rows) -> list[list[float]]:
    columns = [
        Column(known.name, known.kind, np.nan_to_num(cells, nan=-1).astype(np.int32))
        if known.kind == "category"
        else Column(known.name, known.kind, cells)
        for known, cells in zip(saved.card.columns, np.array(rows, float).T, strict=True)
    ]
    return saved.model.probabilities(columns, np.arange(len(rows))).tolist()
