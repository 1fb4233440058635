"""Writes a TrainedModel, and opens one again, checked against its own stored answers."""

from collections.abc import Sequence
from pathlib import Path
from statistics import NormalDist

import numpy as np

from engine.data.dataset import Column
from engine.data.schema import ColumnSchema
from engine.inspection.training_summary import TrainingSummary
from engine.model.model import Model
from engine.model.summaries import QUANTILES, ColumnSummary
from engine.model.words import WordEncoder
from engine.prediction.screening import screened
from engine.prediction.trained_model import TrainedModel
from engine.storage.archive import ArchiveFormat, open_archive, require, write_archive
from engine.storage.codec import from_json, to_json
from engine.storage.migrations import model_1, model_2
from engine.storage.schemas.model import CheckRows, ModelManifest, StoredCard
from engine.storage.schemas.model_parts import ARRAYS, PartWriter, read_part

MODEL = ArchiveFormat("model", 3, {1: model_1.migrate, 2: model_2.migrate})
_CHECK_ROWS = 24
_MOST_DIFFERING = 2  # Rounding on another processor may tip a row over a tree's threshold.


def write_model(trained: TrainedModel, path: Path) -> None:
    trained = screened(trained)
    writer = PartWriter()
    check_rows = _made_up_rows(trained)
    summary = trained.training_summary
    manifest = ModelManifest(
        card=StoredCard.of(trained.card),
        check_inputs=check_rows,
        check_outputs=_predict_proba(trained, check_rows),
        encoding=writer.write(trained.model.encoding),
        members=writer.write(trained.model.members),
        insight=None if summary.is_estimated else writer.write(summary),
    )
    write_archive(path, MODEL, to_json(manifest), {ARRAYS: bytes(writer.arrays)})


def open_model(path: Path) -> TrainedModel:
    with np.errstate(all="ignore"), open_archive(path, MODEL) as archive:
        manifest = from_json(archive.manifest, ModelManifest)
        card = manifest.card.restore()
        arrays = archive.read(ARRAYS)
        encoding = read_part(manifest.encoding, arrays)
        members = read_part(manifest.members, arrays)
        summary = read_part(manifest.insight, arrays)
        require(members and len(encoding.encoders) == len(card.columns))
        model = card.applied_to(Model(card.classes, encoding, members))
        if summary is None:
            summary = TrainingSummary(_estimate_summaries(model, card.columns), None)
        else:
            require(summary.fits(card.columns, len(card.classes)))
        trained = TrainedModel(card, model, summary)
        answers = _predict_proba(trained, manifest.check_inputs)
        agree = np.isclose(answers, manifest.check_outputs, rtol=0, atol=1e-4).all(axis=1)
        require(len(answers) == _CHECK_ROWS and np.count_nonzero(~agree) <= _MOST_DIFFERING)
        return trained


def _estimate_summaries(model: Model, columns: Sequence[ColumnSchema]) -> tuple[ColumnSummary, ...]:
    """Estimate each column from the preprocessor's mean and deviation, or its order of levels."""
    preprocessor = model.encoding.preprocessor
    firsts = np.searchsorted(model.encoding.owners, np.arange(len(columns)))
    normal = np.array([NormalDist().inv_cdf((at + 0.5) / QUANTILES) for at in range(QUANTILES)])
    summaries = []
    for schema, first in zip(columns, firsts, strict=True):
        if schema.kind == "category":
            slots = preprocessor.slots[np.searchsorted(preprocessor.categories, first)][2:]
            weights = np.where(slots > 0, 1 / np.maximum(slots, 1), 1e-9)
            summaries.append(ColumnSummary.of_shares(weights / (weights.sum() or 1)))
            continue
        place = np.searchsorted(preprocessor.numbers, first)
        scale = np.nan_to_num(preprocessor.scales[place], posinf=0)
        values = preprocessor.centres[place] + scale * normal
        if schema.least is not None:
            values = np.clip(values, schema.least, schema.most)
        summaries.append(
            ColumnSummary.of_quantiles(values.round() if schema.kind == "date" else values)
        )
    return tuple(summaries)


def _made_up_rows(trained: TrainedModel) -> CheckRows:
    """Return random rows, with blanks and with categories that the model never saw."""
    random = np.random.default_rng(0)
    columns = []
    for schema, encoder in zip(trained.card.columns, trained.model.encoding.encoders, strict=True):
        if isinstance(encoder, WordEncoder):
            terms = [*encoder.terms[:1000], "other"]
            cells = [" ".join(random.choice(terms, 8)) for _ in range(_CHECK_ROWS)]
        elif schema.kind == "category":
            cells = random.integers(len(schema.levels) + 1, size=_CHECK_ROWS).tolist()
        else:
            cells = random.uniform(schema.least or 0, schema.most or 0, _CHECK_ROWS).tolist()
        is_blank = random.random(_CHECK_ROWS) < 0.05
        columns.append(
            [None if blank else cell for cell, blank in zip(cells, is_blank, strict=True)]
        )
    return [list(row) for row in zip(*columns, strict=True)]


def _predict_proba(trained: TrainedModel, rows: CheckRows) -> list[list[float]]:
    pairs = zip(trained.card.columns, zip(*rows, strict=True), strict=True)
    columns = [_column(schema, cells) for schema, cells in pairs]
    return trained.model.predict_proba(columns, np.arange(len(rows))).tolist()


def _column(schema: ColumnSchema, cells: Sequence[float | str | None]) -> Column:
    if schema.kind == "text":
        import pyarrow as pa

        codes = np.array([-1 if cell is None else 0 for cell in cells])
        return Column(schema.name, schema.kind, codes, written=pa.array(cells, pa.string()))
    values = np.array(cells, float)
    if schema.kind == "category":
        values = np.nan_to_num(values, nan=-1).astype(np.int32)
    return Column(schema.name, schema.kind, values)
