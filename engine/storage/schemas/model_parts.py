"""A Model's parts as JSON and one run of array bytes, and back. Nothing stored is ever run."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from engine.inspection.inference import Inference
from engine.inspection.training_summary import Importance, TrainingSummary
from engine.model import encoding, terms
from engine.model.encoding import Encoding
from engine.model.fills import Fill
from engine.model.model import FittedEstimator
from engine.model.parts import Expanded
from engine.model.predictors import Constant, Kernel, Linear, NaiveBayes, Neighbours, Network, Trees
from engine.model.preprocessor import Preprocessor
from engine.model.summaries import ColumnSummary
from engine.model.words import WordEncoder
from engine.storage.archive import require

# This table is the stored format: each part's name, its class, and its fields in the order that
# the class takes them. Classes may move and be renamed; these names may not. A field marked ? is
# absent from earlier files, and then has its default.
PARTS: dict[str, tuple[type, str]] = {
    "encoding": (Encoding, "encoders preparation"),
    "number": (encoding.NumberEncoder, ""),
    "category": (encoding.CategoryEncoder, ""),
    "date": (encoding.DateEncoder, "whole_days"),
    "words": (WordEncoder, "terms rarity weights"),
    "preparation": (
        Preprocessor,
        "numbers centres scales flagged categories slots ranks bounded bounds fills? blank_rows?",
    ),
    "fill": (Fill, "number intercept numbers number_weights categories slots slot_weights"),
    "member": (FittedEstimator, "form predictor learned calibration weight?"),
    "expanded": (Expanded, "terms predictor"),
    "chosen": (terms.Chosen, "columns"),
    "ramps": (terms.Ramps, "plain columns knots"),
    "point-total": (terms.PointTotal, "columns thresholds cuts points"),
    "powers": (terms.Powers, "columns centres scales factors"),
    "radial-units": (terms.RadialUnits, "columns means weights centres gamma"),
    "rotations": (terms.Rotations, "groups angles"),
    "constant": (Constant, "shares"),
    "linear": (Linear, "weights intercepts"),
    "network": (Network, "weights intercepts output"),
    "naive-bayes": (NaiveBayes, "log_priors means variances log_shares"),
    "trees": (Trees, "roots features thresholds children rows values base"),
    "kernel": (Kernel, "vectors counts weights intercepts gamma calibration"),
    "neighbours": (Neighbours, "rows truth count is_weighted row_weights?"),
    "insight": (TrainingSummary, "summaries average inference importance is_weighted?"),
    "summary": (ColumnSummary, "blank quantiles at_most shares inputs"),
    "inference": (
        Inference,
        "covariance redundant separated groups weights? is_firth? freedom? blanks? rows? "
        "incomplete? markers? imputations? between? unadjusted? columns?",
    ),
    "importance": (Importance, "metric falls named?"),
}
_NAMES = {kind: name for name, (kind, _) in PARTS.items()}
ARRAYS = "arrays.bin"
_TYPES = ("<f8", "<f4", "<i8", "<i4")
_ALIGNMENT = 8


@dataclass
class PartWriter:
    """Writes parts as JSON, and gathers their arrays, to which the JSON points."""

    arrays: bytearray = field(default_factory=bytearray)

    def write(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            array = np.ascontiguousarray(value, value.dtype.newbyteorder("<"))
            require(array.dtype.str in _TYPES)
            start = len(self.arrays)
            self.arrays += array.tobytes() + bytes(-array.nbytes % _ALIGNMENT)
            return {"type": array.dtype.str, "shape": value.shape, "start": start}
        if isinstance(value, tuple):
            return [self.write(each) for each in value]
        if value is None or isinstance(value, str | int | float):
            return value
        name = _NAMES[type(value)]
        pairs = zip(
            PARTS[name][1].replace("?", "").split(), value.__dataclass_fields__, strict=True
        )
        return {"part": name} | {key: self.write(getattr(value, own)) for key, own in pairs}


def _is_read(key: str, stored: dict[str, Any]) -> bool:
    return not key.endswith("?") or key.rstrip("?") in stored


def read_part(stored: Any, arrays: bytes) -> Any:
    if isinstance(stored, list):
        return tuple(read_part(each, arrays) for each in stored)
    if not isinstance(stored, dict):
        return stored
    if "part" in stored:
        kind, keys = PARTS[stored["part"]]
        pairs = zip(keys.split(), fields(kind), strict=True)
        present = {own.name: key.rstrip("?") for key, own in pairs if _is_read(key, stored)}
        return kind(**{own: read_part(stored[key], arrays) for own, key in present.items()})
    shape = stored["shape"]
    require(stored["type"] in _TYPES and min(shape, default=0) >= 0)
    count, start = math.prod(shape), stored["start"]
    require(0 <= start <= len(arrays) - count * np.dtype(stored["type"]).itemsize)
    return np.frombuffer(arrays, stored["type"], count, start).reshape(shape)
