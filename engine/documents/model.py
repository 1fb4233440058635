"""Fits a classifier on all rows and stores it; opens it again, verified, to score rows.

Estimators are only ever loaded in a worker, since a crafted tree can crash its process.
"""

import math
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from engine.analysis.analysis import Analysis
from engine.classifiers.catalogue import CLASSIFIERS
from engine.classifiers.model import Model
from engine.classifiers.preparation import Preparation
from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.data.dataset import Column, Dataset
from engine.data.groups import row_digests
from engine.data.inputs import Inputs
from engine.data.problem import Problem, pose
from engine.documents import estimators
from engine.documents.archive import open_archive, require, write_archive
from engine.documents.model_schema import (
    MODEL,
    Manifest,
    ModelCard,
    ModelColumn,
    StoredCard,
    StoredPreparation,
)
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.metrics.catalogue import METRICS
from engine.validation.fitting import Workload, fit_choice
from engine.validation.folds import Folds
from engine.validation.review import folds_for
from engine.validation.runner import library_versions, workload
from engine.validation.schemes import describe

_ESTIMATOR = "estimator.skops"
_CHECK_ROWS = 24
_BLOCK = 50_000


class StaleModel(InputError):
    """The model no longer gives its stored answers. The window answers with an offer to refit."""


def card_for(analysis: Analysis, key: str) -> ModelCard:
    run, evaluation = analysis.run, analysis.evaluations[key]
    choice = evaluation.result.choice
    if choice is None or evaluation.result.source == "model":
        raise InputError(
            f"{words.quoted(analysis.name(evaluation))} was not fitted here, so there is no model "
            "to save. Select a classifier."
        )
    scores = {metric.key: evaluation.value(metric) for metric in METRICS.values()}
    dataset = run.problem.dataset
    return ModelCard(
        analysis.name(evaluation),
        choice,
        run.plan,
        dataset.asked,
        dataset.name,
        len(run.problem),
        _columns(run.problem),
        run.problem.classes,
        None if math.isnan(evaluation.cut) else evaluation.cut,
        describe(run.scheme),
        {name: None if math.isnan(value) else value for name, value in scores.items()},
        library_versions(),
        _training_fingerprint(run.problem),
    )


def fingerprint(values: Array) -> str:
    """Whatever the order of the rows."""
    return f"{int(row_digests(values.T, len(values)).sum()):016x}"


def _training_fingerprint(problem: Problem) -> str:
    return fingerprint(np.column_stack([column.floats(problem.rows) for column in problem.inputs]))


def _columns(problem: Problem) -> tuple[ModelColumn, ...]:
    described = []
    for column in problem.inputs:
        known = column.values[problem.rows][~column.blank[problem.rows]]
        if column.is_coded or not len(known):
            described.append(ModelColumn(column.name, column.kind, column.levels))
            continue
        step = 10.0 ** (math.floor(math.log10(np.ptp(known) or 1)) - 1)
        least, most = math.floor(known.min() / step) * step, math.ceil(known.max() / step) * step
        described.append(ModelColumn(column.name, column.kind, (), least, most, column.notation))
    return tuple(described)


def summary(card: ModelCard) -> str:
    scores = [
        f"{words.mid_sentence(METRICS[key].name)} {METRICS[key].show(value)}"
        for key in ("auc", "accuracy")
        if (value := card.scores.get(key)) is not None
    ]
    cut = "" if card.threshold is None else f", at threshold {card.threshold:.3g}"
    validated = f"; validated {words.listed(scores)}" if scores else "; not validated"
    return (
        f"{card.name} for {words.quoted(card.plan.selection.target)}, from {card.rows:,} "
        f"rows{cut}{validated}"
    )


def privacy_note(card: ModelCard) -> str:
    if CLASSIFIERS[card.choice.classifier].keeps_rows:
        return (
            "This method needs its training rows, so the file will contain them. "
            "Share it only where you could share the data."
        )
    return (
        "The file will hold no training rows: only column names, categories and what was learned."
    )


def save_model(
    card: ModelCard, problem: Problem, folds: Folds, path: Path, pool: Pool, control: Control
) -> None:
    work = workload(problem, card.plan, folds)
    manifest, estimator = pool.call(_fit_on_all_rows, work, card, control=control)
    write_archive(path, MODEL, manifest, {_ESTIMATOR: estimator})


def refit_model(
    card: ModelCard, dataset: Dataset, path: Path, pool: Pool, control: Control
) -> None:
    """Fit the stored plan again, on the user's copy of the training data."""
    needed = tuple(dataset.column(column.name).name for column in card.columns)
    others = tuple(column.name for column in dataset.columns if column.name not in needed)
    kinds = dict(card.plan.selection.kinds) | {c.name: c.kind for c in card.columns}
    selection = replace(
        card.plan.selection, included=needed, excluded=others, kinds=tuple(kinds.items())
    )
    problem = pose(dataset, selection)
    if problem.classes != card.classes:
        raise InputError(
            f"The model's classes are {words.named(card.classes)}, and this file's are "
            f"{words.named(problem.classes)}. Choose the file that it was made from."
        )
    if _training_fingerprint(problem) != card.fingerprint:
        card = replace(card, scores={})  # They were validated on other rows than these.
    card = replace(card, dataset=dataset.name, rows=len(problem), columns=_columns(problem))
    card = replace(card, versions=library_versions(), fingerprint=_training_fingerprint(problem))
    save_model(card, problem, folds_for(problem, card.plan), path, pool, control)


def _fit_on_all_rows(work: Workload, card: ModelCard) -> tuple[Manifest, bytes]:
    rows = np.arange(len(work.truth))
    model, _ = fit_choice(work, card.choice, rows, work.training(rows), work.seed)
    learned = {f.name: getattr(model.preparation, f.name) for f in fields(StoredPreparation)}
    plain = {
        name: [part.tolist() for part in value] if isinstance(value, list) else value.tolist()
        for name, value in learned.items()
    }
    made_up = _made_up_rows(card.columns)
    manifest = Manifest(
        StoredCard.of(card),
        model.form,
        StoredPreparation(**plain),
        None if model.calibration is None else model.calibration.tolist(),
        [[None if math.isnan(value) else value for value in row] for row in made_up.tolist()],
        model.probabilities(_raw(card.columns, made_up)).tolist(),
    )
    return manifest, estimators.to_bytes(model.estimator)


def _made_up_rows(columns: Sequence[ModelColumn]) -> Array:
    random = np.random.default_rng(0)
    values = np.column_stack(
        [
            random.integers(-1, len(column.levels), _CHECK_ROWS).astype(float)
            if column.kind == "category"
            else random.uniform(column.least or 0, column.most or 0, _CHECK_ROWS)
            for column in columns
        ]
    )
    values[random.random(values.shape) < 0.05] = np.nan
    return values


def _raw(columns: Sequence[ModelColumn], values: Array) -> Array:
    """`values` has a column for each: numbers, days, or category codes with -1 for a new one."""
    plain = [
        Column(column.name, "date" if column.kind == "date" else "number", part)
        for column, part in zip(columns, values.T, strict=True)
    ]
    return Inputs.of(plain, np.arange(len(values))).raw


def open_card(path: Path) -> ModelCard:
    with open_archive(path, MODEL, Manifest) as (manifest, _):
        card = manifest.card.restored()
        require(card.choice.classifier in CLASSIFIERS and card.plan.ranking in METRICS)
        require(card.columns and len(card.classes) >= 2)
        require(
            card.plan.positive in card.classes if len(card.classes) == 2 else not card.plan.positive
        )
        return card


def model_probabilities(path: Path, values: Array, pool: Pool, control: Control) -> Array:
    probabilities = pool.call(_score, path.absolute(), values, control=control)
    if probabilities is None:
        made = open_card(path).versions.get("scikit-learn", "unknown")
        raise StaleModel(
            f"{words.quoted(path.name)} no longer gives the answers that were stored "
            "with it, so it "
            f"is not used (it was saved under scikit-learn {made}; this is "
            f"{library_versions()['scikit-learn']}). It can be refitted from its training "
            "data, under "
            "File > Apply to new data."
        )
    return probabilities


def _score(path: Path, values: Array) -> Array | None:
    """None where the model fails its own check."""
    with open_archive(path, MODEL, Manifest) as (manifest, archive):
        data, card, stored = (
            archive.read(_ESTIMATOR),
            manifest.card.restored(),
            manifest.preparation,
        )
        check = _raw(card.columns, np.array(manifest.check_inputs, float))
        preparation = Preparation(
            np.array(stored.numbers, int),
            np.array(stored.centres),
            np.array(stored.scales),
            np.array(stored.flagged, int),
            np.array(stored.categories, int),
            [np.array(each, int) for each in stored.slots],
            [np.array(each) for each in stored.ranks],
        )
    calibration = None if manifest.calibration is None else np.array(manifest.calibration)
    try:
        estimator = estimators.from_bytes(data)
        model = Model(preparation, manifest.form, estimator, len(card.classes), calibration)
        if not np.allclose(model.probabilities(check), manifest.check_outputs, rtol=0, atol=1e-4):
            return None
    except Exception as error:  # Another scikit-learn's objects may fail in any way.
        ours = card.versions.get("scikit-learn") == library_versions()["scikit-learn"]
        if ours and isinstance(error, InputError):
            raise
        return None
    blocks = np.array_split(values, 1 + len(values) // _BLOCK)
    return np.vstack([model.probabilities(_raw(card.columns, block)) for block in blocks])
