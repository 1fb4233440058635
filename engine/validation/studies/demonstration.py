"""The numbers behind Help's picture of over- and under-fitting."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Legendre

from engine.common.arrays import Array

DEGREES = range(13)


@dataclass(frozen=True)
class Demonstration:
    training: tuple[Array, Array]
    test: tuple[Array, Array]
    curves: list[Legendre]

    def errors(self, points: tuple[Array, Array]) -> Array:
        x, y = points
        return np.array([np.sqrt(np.mean((curve(x) - y) ** 2)) for curve in self.curves])

    def is_sound(self, degree: int) -> bool:
        errors = self.errors(self.test)
        return bool(errors[degree] <= 1.15 * errors.min())

    def reading(self, degree: int) -> str:
        if self.is_sound(degree):
            return "About right: the curve follows the pattern and ignores the noise."
        if degree < self.errors(self.test).argmin():
            return "Under-fitting: too stiff for the pattern, so both errors are high."
        return "Over-fitting: it chases the noise, so training error falls while test error rises."


def demonstration() -> Demonstration:
    random = np.random.default_rng(4)

    def points(x: Array) -> tuple[Array, Array]:
        return x, np.sin(2 * np.pi * x) + random.normal(0, 0.25, len(x))

    training, test = points(np.linspace(0, 1, 14)), points(random.random(60))
    return Demonstration(training, test, [Legendre.fit(*training, degree) for degree in DEGREES])
