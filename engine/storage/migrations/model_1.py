"""Model format 1, which held a scikit-learn estimator in a skops file.

That file is JSON and NumPy arrays too. They are read as plain values, with neither library.
"""

import io
import json
import zipfile
from collections.abc import Sequence
from statistics import NormalDist
from types import SimpleNamespace
from typing import Any

import numpy as np
from msgspec import Struct

from engine.common.errors import DamagedFile
from engine.data.dataset import Kind
from engine.data.schema import ColumnSchema
from engine.data.selection import Selection
from engine.model import conversion
from engine.model.encoders import ENCODERS, DateEncoder
from engine.model.encoding import Encoding
from engine.model.model import FittedEstimator, Model
from engine.model.parts import BasisExpansion, Expanded, Predictor
from engine.model.predictors.bayes import NaiveBayes
from engine.model.predictors.linear import Constant, Linear
from engine.model.preprocessor import MatrixFormat, Preprocessor
from engine.model.recipe import FittedStep, Recipe
from engine.model.summaries import QUANTILES, ColumnSummary
from engine.model.terms import Powers, RadialUnits
from engine.storage.archive import require
from engine.storage.migrations.project_1 import migrated_plan

ESTIMATOR = "estimator.skops"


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


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """The estimator stays in its own part of the file, and is converted as it is opened."""
    columns = manifest["card"]["columns"]

    def cell(value: float | None, column: dict[str, Any]) -> float | None:
        is_unseen = column["kind"] == "category" and value == -1
        return len(column["levels"]) if is_unseen else value

    return {
        "card": manifest["card"] | {"plan": migrated_plan(manifest["card"]["plan"])},
        "format_1": {key: manifest[key] for key in ("form", "preparation", "calibration")},
        "check_inputs": [list(map(cell, row, columns)) for row in manifest["check_inputs"]],
        "check_outputs": manifest["check_outputs"],
    }


def old_recipe(selection: Selection) -> Recipe:
    """Format 1's settings became steps, of whose work in training nothing was kept."""
    links = tuple(FittedStep(step, step.reads) for step in selection.steps)
    return Recipe(selection.target, links, (), selection.kinds)


def old_encoding(old: OldPreparation, kinds: Sequence[Kind]) -> Encoding:
    encoders = (DateEncoder(False) if kind == "date" else ENCODERS[kind]() for kind in kinds)
    preparation = Preprocessor(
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
    return Encoding(tuple(encoders), preparation)


def old_member(old: OldParts, skops_file: bytes) -> FittedEstimator:
    with zipfile.ZipFile(io.BytesIO(skops_file)) as archive:
        require(sum(item.file_size for item in archive.infolist()) <= 2 * len(skops_file))
        root = json.loads(archive.read("schema.json"))
        estimator = _value(root, archive)
    calibration = None if old.calibration is None else np.array(old.calibration)
    predictor = _predictor(root["__class__"], estimator)
    return FittedEstimator(old.form, predictor, estimator.classes_, calibration)


def _value(node: dict[str, Any], archive: zipfile.ZipFile) -> Any:
    """An object is only its attributes. What no predictor needs, such as a function, is None."""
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


def guessed_summaries(model: Model, columns: Sequence[ColumnSchema]) -> tuple[ColumnSummary, ...]:
    """For a model of format 1, which knows only means, deviations and its levels' order of size."""
    preprocessor = model.encoding.preprocessor
    firsts = np.searchsorted(model.encoding.owners, np.arange(len(columns)))
    normal = np.array([NormalDist().inv_cdf((at + 0.5) / QUANTILES) for at in range(QUANTILES)])
    summaries = []
    for known, first in zip(columns, firsts, strict=True):
        if known.kind == "category":
            slots = preprocessor.slots[np.searchsorted(preprocessor.categories, first)][2:]
            weights = np.where(slots > 0, 1 / np.maximum(slots, 1), 1e-9)
            summaries.append(ColumnSummary.of_shares(weights / weights.sum()))
            continue
        place = np.searchsorted(preprocessor.numbers, first)
        scale = np.nan_to_num(preprocessor.scales[place], posinf=0)
        values = preprocessor.centres[place] + scale * normal
        if known.least is not None:
            values = np.clip(values, known.least, known.most)
        summaries.append(
            ColumnSummary.of_quantiles(values.round() if known.kind == "date" else values)
        )
    return tuple(summaries)
