"""A fitted estimator as bytes, by skops, so that opening one runs no code from the file."""

import io
import json
import zipfile
from collections.abc import Mapping
from typing import Any

from engine.common.errors import InputError

# Our estimators are stored under a module name that is no real one. When a class moves or is
# renamed, change its right-hand side here, and old files still open.
_STORED = "foldwise.stored"
OWN_NAMES = {
    f"{_STORED}.NaiveBayes": "engine.classifiers.naive_bayes.NaiveBayes",
    f"{_STORED}.Polynomial": "engine.classifiers.polynomial.Polynomial",
    f"{_STORED}.RBFNetwork": "engine.classifiers.rbf_network.RBFNetwork",
    f"{_STORED}.RotationForest": "engine.classifiers.rotation_forest.RotationForest",
    f"{_STORED}.SupportVectors": "engine.classifiers.support_vectors.SupportVectors",
}
# Beyond scikit-learn's estimators and NumPy's arrays, which skops trusts by itself.
ALLOWED = (
    *OWN_NAMES.values(),
    "sklearn.tree._tree.Tree",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
)


def to_bytes(estimator: Any) -> bytes:
    import skops.io

    return _renamed(skops.io.dumps(estimator), {now: stored for stored, now in OWN_NAMES.items()})


def from_bytes(data: bytes) -> Any:
    import skops.io

    data = _renamed(data, OWN_NAMES)
    if set(skops.io.get_untrusted_types(data=data)) - set(ALLOWED):
        raise InputError(
            "This model holds something that Foldwise never saves, so it is not opened."
        )
    return skops.io.loads(data, trusted=list(ALLOWED))


def _renamed(data: bytes, names: Mapping[str, str]) -> bytes:
    def rename(node: dict[str, Any]) -> dict[str, Any]:
        if new := names.get(f"{node.get('__module__')}.{node.get('__class__')}"):
            node["__module__"], node["__class__"] = new.rsplit(".", 1)
        return node

    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(result, "w") as copy:
        if sum(item.file_size for item in source.infolist()) > 2 * len(data):
            raise ValueError("Foldwise never packs an estimator's own archive.")
        for name in source.namelist():
            part = source.read(name)
            if name == "schema.json":
                part = json.dumps(json.loads(part, object_hook=rename)).encode()
            copy.writestr(name, part)
    return result.getvalue()
