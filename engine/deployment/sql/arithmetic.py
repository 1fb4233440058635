"""What a model needs of exp, ln, sin and cos, by arithmetic: not every SQLite has them."""

import math
from collections.abc import Callable, Sequence

Define = Callable[[str], str]
_MOST_DROP = 40.0
_HALVINGS = 20  # Down to the 1e-6 that calibration adds to a share.
_SPLITTER = 2**29 + 1


def number(value: float) -> str:
    text = repr(float(value))
    return f"({text})" if text.startswith("-") else text


def _series(x: str, coefficients: Sequence[float]) -> str:
    """Horner's rule. Brackets that open together take least of the parser's small stack."""
    text = number(coefficients[-1])
    for each in coefficients[-2::-1]:
        text = f"({text} * {x} + {number(each)})"
    return text


def decay(drop: str, define: Define) -> str:
    """exp(-drop), as 1 over the 64th power of exp(drop / 64)."""
    small = define(f"min({drop}, {_MOST_DROP}) / 64.0")
    value = define(_series(small, [1 / math.factorial(n) for n in range(12)]))
    value = define(" * ".join([value] * 8))
    return f"(1.0 / ({' * '.join([value] * 8)}))"


def ln_share(share: str, define: Define) -> str:
    """The share is doubled until it is near 1, where the series of atanh is quick."""
    share = define(share)
    doublings = define(" + ".join(f"({share} < {0.7 / 2**n})" for n in range(_HALVINGS + 1)))
    near = f"{share} * (1 << {doublings})"
    ratio = define(f"({near} - 1.0) / ({near} + 1.0)")
    series = _series(f"{ratio} * {ratio}", [2 / (2 * n + 1) for n in range(9)])
    return f"({ratio} * {series} - {doublings} * {math.log(2)})"


def wave(turn: str, define: Define, is_sine: bool) -> str:
    """Of a part of a turn from 0 to 1, as the negative of the wave half a turn before."""
    angle = define(f"({turn} - 0.5) * {2 * math.pi}")
    first = 1 if is_sine else 0
    coefficients = [-((-1) ** n) / math.factorial(2 * n + first) for n in range(15)]
    series = define(_series(f"{angle} * {angle}", coefficients))
    return f"({angle} * {series})" if is_sine else series


def single(value: str, define: Define) -> str:
    """Rounded to single precision, by Veltkamp's splitting."""
    value = define(value)
    return f"({value} * {_SPLITTER}.0 - ({value} * {_SPLITTER}.0 - {value}))"
