"""Turns a model of version 1, which held a scikit-learn estimator, into one of version 2.

The skops file is JSON and NumPy arrays too. They are read as plain values, with neither library.
"""

import io
import json
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from msgspec import Struct

from engine.common.errors import DamagedFile
from engine.data.dataset import Kind
from engine.data.schema import ColumnSchema
from engine.data.selection import Selection
from engine.model import conversion
from engine.model.encoding import ENCODERS, DateEncoder, Encoding
from engine.model.model import FittedEstimator
from engine.model.parts import BasisExpansion, Expanded, Predictor
from engine.model.predictors import Constant, Linear, NaiveBayes
from engine.model.preprocessor import MatrixFormat, Preprocessor
from engine.model.recipe import FittedStep, Recipe
from engine.model.terms import Powers, RadialUnits
from engine.storage.archive import Archive, require
from engine.storage.codec import from_json, to_json
from engine.storage.migrations.project_1 import migrate_plan
from engine.storage.schemas.model_parts import ARRAYS, PartWriter
from engine.validation.plan import Plan


class OldPreparation(Struct, frozen=True):
    numbers: list[int]
    centres: list[float]
    scales: list[float]
    flagged: list[int]
    categories: list[int]
    slots: list[list[int]]
    ranks: list[list[float]]


class OldParts(Struct, frozen=True):
    form: MatrixFormat
    preparation: OldPreparation
    calibration: list[float] | None


def migrate(archive: Archive) -> Archive:
    """Write the estimator as the parts and arrays of version 2."""
    old = archive.manifest
    plan = migrate_plan(old["card"]["plan"])
    recipe = _recipe(from_json(plan, Plan).selection)
    columns = from_json(old["card"]["columns"], tuple[ColumnSchema, ...])
    parts = from_json(old, OldParts)
    encoding = _encoding(parts.preparation, [column.kind for column in columns])
    member = _member(parts, archive.read("estimator.skops"))
    writer = PartWriter()
    manifest = {
        "card": old["card"] | {"plan": plan, "recipe": to_json(recipe)},
        "check_inputs": [list(map(_check_cell, row, columns)) for row in old["check_inputs"]],
        "check_outputs": old["check_outputs"],
        "encoding": writer.write(encoding),
        "members": writer.write((member,)),
    }
    return replace(archive, manifest=manifest, added_parts={ARRAYS: bytes(writer.arrays)})


def _check_cell(value: float | None, column: ColumnSchema) -> float | None:
    """An unseen category was -1, and is now the first code after the known levels."""
    return len(column.levels) if column.kind == "category" and value == -1 else value


def _recipe(selection: Selection) -> Recipe:
    """The settings became steps, but nothing was kept of what they did in training."""
    fitted_steps = tuple(FittedStep(step, step.reads) for step in selection.steps)
    return Recipe(selection.target, fitted_steps, (), selection.kinds)


def _encoding(old: OldPreparation, kinds: Sequence[Kind]) -> Encoding:
    encoders = (DateEncoder(False) if kind == "date" else ENCODERS[kind]() for kind in kinds)
    preprocessor = Preprocessor(
        numbers=np.array(old.numbers, int),
        centres=np.array(old.centres),
        scales=np.array(old.scales),
        flagged=np.array(old.flagged, int),
        categories=np.array(old.categories, int),
        slots=tuple(np.array(each, int) for each in old.slots),
        ranks=tuple(np.array(each) for each in old.ranks),
        bounded=np.zeros(0, int),
        bounds=np.zeros((0, 2)),
    )
    return Encoding(tuple(encoders), preprocessor)


def _member(old: OldParts, skops_file: bytes) -> FittedEstimator:
    with zipfile.ZipFile(io.BytesIO(skops_file)) as archive:
        require(sum(item.file_size for item in archive.infolist()) <= 2 * len(skops_file))
        root = json.loads(archive.read("schema.json"))
        estimator = _value(root, archive)
    calibration = None if old.calibration is None else np.array(old.calibration)
    predictor = _predictor(root["__class__"], estimator)
    return FittedEstimator(old.form, predictor, estimator.classes_, calibration)


def _value(node: dict[str, Any], archive: zipfile.ZipFile) -> Any:
    """Read an object as its attributes, and what no predictor needs (a function, say) as None."""
    content = node.get("content")
    match node["__loader__"], content:
        case "JsonNode", str():
            return json.loads(content)
        case "NdArrayNode", _ if node["type"] == "numpy":
            return np.load(io.BytesIO(archive.read(node["file"])), allow_pickle=False)
        case "ListNode" | "TupleNode", list():
            return [_value(each, archive) for each in content]
        case "DictNode", dict():
            return {key: _value(each, archive) for key, each in content.items()}
        case "ObjectNode" | "TreeNode", dict():
            state = _value(content, archive)
            return SimpleNamespace(**state) if isinstance(state, dict) else None
    return None


def _predictor(name: str, old: Any) -> Predictor:
    match name:
        case "DummyClassifier":
            return Constant(old.class_prior_)
        case "LogisticRegression":
            return conversion.from_logistic(old)
        case "DecisionTreeClassifier":
            return conversion.from_trees([old])
        case "RandomForestClassifier":
            return conversion.from_trees(old.estimators_)
        case "HistGradientBoostingClassifier":
            return conversion.from_boosting(old)
        case "KNeighborsClassifier":
            return conversion.from_neighbours(old)
        case "MLPClassifier":
            return conversion.from_network(old)
        case "SupportVectors":
            return conversion.from_machine(old.machine_, old.calibration_)
        case "RotationForest":
            return conversion.from_rotated_trees(old.trees_, old.groups_, old.rotations_)
        case "NaiveBayes":
            return NaiveBayes(old.log_priors_, old.means_, old.variances_, tuple(old.log_shares_))
        case "Polynomial":
            return _least_squares(
                old, Powers(old.columns_, old.centres_, old.scales_, old.factors_)
            )
        case "RBFNetwork":
            gamma = float(old.gamma_)
            units = RadialUnits(old.columns_, old.means_, old.column_weights_, old.centres_, gamma)
            return _least_squares(old, units)
    raise DamagedFile(f"Foldwise never saved a {name}.")


def _least_squares(old: Any, terms: BasisExpansion) -> Expanded:
    return Expanded(terms, Linear(old.weights_, old.offsets_).calibrated(old.calibration_))
