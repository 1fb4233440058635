"""A saved model applied to rows: their predictions and, where their classes are known, a Run."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from engine.common import words
from engine.common.arrays import Array
from engine.common.errors import InputError
from engine.common.table import Coded, Field, Table
from engine.data.checks.finding import Finding, Severity
from engine.data.checks.new_data import ClassMapping, TrainingRows, UnknownClass
from engine.data.dataset import Column, Dataset, column_field
from engine.data.names import match_label, unique_names
from engine.data.problem import Problem
from engine.data.selection import Selection
from engine.data.set_aside import SetAside
from engine.documents.matching import guess_classes, new_labels
from engine.documents.model import fingerprint
from engine.documents.model_file import SavedModel
from engine.documents.model_schema import ModelCard
from engine.jobs.control import Control
from engine.jobs.pool import Pool
from engine.metrics.thresholds import Threshold
from engine.model.model import Model
from engine.validation.folds import divide
from engine.validation.plan import Plan, Scheme
from engine.validation.run import Result, Run
from engine.validation.runner import baseline_result


@dataclass(frozen=True, eq=False)
class Predictions:
    card: ModelCard
    dataset: Dataset
    rows: Array
    inputs: tuple[Column, ...]  # Of those rows, as the model read them.
    probabilities: Array
    predicted: Array
    findings: tuple[Finding, ...]
    labels: Column | None  # Of those rows, where the data has its own classes.
    outside: Array  # For each of them, whether the model's filters would have set it aside.
    used: tuple[str, ...]  # The data's columns that the inputs were made from.

    @property
    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.predicted, minlength=len(self.card.classes))
        return dict(zip(self.card.classes, counts.tolist(), strict=True))

    @property
    def label_names(self) -> list[str]:
        """The data's own classes, among the rows that can be scored."""
        if self.labels is None:
            return []
        present = np.unique(self.labels.values[~self.outside & ~self.labels.blank])
        return [self.labels.levels[code] for code in present]

    def summary(self) -> str:
        counts = (f"{count:,} {words.quoted(name)}" for name, count in self.counts.items())
        return f"{self.card.name} predicts {words.listed(counts, 12)}."

    def table(self) -> Table:
        """The input's columns, then the prediction, then a probability for each class."""
        added = [Field("prediction", Coded(self.predicted, self.card.classes))]
        added += [
            Field(f"probability_{name}", self.probabilities[:, code], words.decimal)
            for code, name in enumerate(self.card.classes)
        ]
        given = [column_field(column, self.rows) for column in self.dataset.columns]
        names = unique_names(field.name for field in (*added, *given))[len(added) :]
        given = [replace(field, name=name) for field, name in zip(given, names, strict=True)]
        return Table("Predictions", [*given, *added])


def predict(
    saved: SavedModel,
    dataset: Dataset,
    pool: Pool,
    control: Control,
    rows: Array | None = None,
    renamed: Mapping[str, str] | None = None,
    tables: Mapping[str, Dataset] | None = None,
) -> Predictions:
    """`dataset` is raw. `tables` serve the model's joins, by the digest of the table each had."""
    card = saved.card
    chosen = dataset if rows is None else dataset.take(rows)
    made = saved.model.read(chosen, renamed or {}, tables or {})
    columns = [c if c.kind == "text" else replace(c, written=None, typed=None) for c in made.inputs]
    probabilities = pool.call(_score, saved.model, columns, control=control)
    return Predictions(
        card=card,
        dataset=made.dataset,
        rows=np.arange(len(made.dataset)),
        inputs=made.inputs,
        probabilities=probabilities,
        predicted=saved.model.decide(probabilities),
        findings=made.findings,
        labels=new_labels(card, made.target, made.dataset),
        outside=made.outside,
        used=made.used,
    )


def _score(model: Model, columns: list[Column]) -> Array:
    return model.probabilities(columns, np.arange(len(columns[0].values)))


def validation(
    predictions: Predictions, mapped: Mapping[str, str | None] | None = None
) -> tuple[Run | None, list[Finding]]:
    """The model's results on the rows whose class is known, and how their labels were matched."""
    card = predictions.card
    target = predictions.labels
    if target is None:
        return None, []
    codes = np.where(predictions.outside, -1, target.values)
    names = predictions.label_names
    classes = guess_classes(card, names)
    for label, name in (mapped or {}).items():
        own, known = match_label(label, names), name and match_label(name, card.classes)
        if own is None or (name and not known):
            raise InputError(
                f"{words.quoted(label)} cannot be matched to {words.quoted(name)}. The "
                "file's classes "
                f"are {words.named(names)}, and the model's {words.named(card.classes)}."
            )
        classes[own] = known
    meant = (classes.get(label) for label in target.levels)
    truth = np.array([*(card.classes.index(each) if each else -1 for each in meant), -1])[codes]
    scored, findings = truth >= 0, _label_findings(card, classes)
    if not scored.any():
        return None, findings
    values = np.column_stack([column.floats(scored) for column in predictions.inputs])
    if fingerprint(values) == card.fingerprint:
        findings.append(TrainingRows(severity=Severity.WARNING))
    problem = _scored_problem(predictions, target, truth)
    selection = problem.selection
    choice = replace(card.choice, copy=1)
    key = "model" if choice.key == "baseline" else choice.key
    plan = Plan(selection, (choice,), positive=card.plan.positive, ranking=card.plan.ranking)
    if card.threshold is not None:
        plan = plan.with_threshold(key, Threshold("fixed", card.threshold))
    folds = divide(Scheme("all"), problem.truth, 0)
    result = Result(key, "model", choice, predictions=predictions.probabilities[scored])
    results = (baseline_result(problem, folds), result)
    notes = (*predictions.findings, *findings)
    return Run(plan, problem, Scheme("all"), folds, notes, results, card.versions), findings


def _scored_problem(predictions: Predictions, target: Column, truth: Array) -> Problem:
    dataset = predictions.dataset
    sources = predictions.card.recipe.trace([target.name]).sources
    replaced = {dataset.find(name) for name in (target.name, *sources)}
    others = tuple(c for c in dataset.columns if c not in replaced or c.name in predictions.used)
    unused = tuple(column.name for column in others if column.name not in predictions.used)
    outside = int(predictions.outside.sum())
    aside = (
        SetAside("filter", outside),
        SetAside("unknown-class", int((truth < 0).sum()) - outside),
    )
    rows = np.flatnonzero(truth >= 0)
    return Problem(
        dataset=replace(dataset, columns=(*others, target)),
        selection=Selection(target.name, excluded=unused),
        columns=others,
        rows=rows,
        truth=truth[rows].astype(np.int32),
        classes=predictions.card.classes,
        unlabelled=rows[:0],
        set_aside=tuple(each for each in aside if each.count),
    )


def _label_findings(card: ModelCard, classes: Mapping[str, str | None]) -> list[Finding]:
    target = (card.plan.selection.target,)
    findings: list[Finding] = []
    if pairs := tuple((label, name) for label, name in classes.items() if name and label != name):
        findings.append(ClassMapping(pairs, columns=target))
    if unknown := tuple(label for label, name in classes.items() if name is None):
        findings.append(UnknownClass(unknown, columns=target, severity=Severity.WARNING))
    return findings
