"""A predictor that is still scikit-learn's, since that is the quicker at scoring a fold."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.common.arrays import Array
from engine.model.parts import Predictor


@dataclass(frozen=True, eq=False)
class Compiled(Predictor):
    predict: Callable[[Array], Array]
    convert: Callable[[], Predictor]

    def predict_proba(self, X: Array) -> Array:
        return self.predict(X)

    def plain(self) -> Predictor:
        return self.convert()
