"""log and exp from IEEE's basic operations, since numpy and the C library promise no accuracy for theirs.

docs/mathematics/selection.md proves the bounds on their errors.
"""

from collections.abc import Sequence
from math import factorial, inf

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The nearest floats to log 2 and to the root of 1/2.
LOG_TWO, ROOT_HALF = 0.6931471805599453, 0.7071067811865476
_TWICE_ATANH = [2 / (2 * k + 1) for k in range(8)]
_EXP = [1 / factorial(k) for k in range(12)]
# Arrays of this many floats stay in the processor's cache.
_BLOCK = 2**14


def log(values: ArrayLike) -> NDArray[np.float64]:
    """Return the logarithms of numbers from 0 to ∞, with absolute errors below 2⁻⁴¹."""
    logs = np.array(values, float, order="C")
    for start in range(0, logs.size, _BLOCK):
        block = logs.reshape(-1)[start : start + _BLOCK]
        zero, infinite = block == 0, block == inf
        block[infinite] = 1
        fraction, exponent = np.frexp(block)
        z = (fraction - ROOT_HALF) / (fraction + ROOT_HALF)
        np.add(z * _polynomial(_TWICE_ATANH, z * z), (exponent - 0.5) * LOG_TWO, out=block)
        block[zero], block[infinite] = -inf, inf
    return logs


def exp(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return exponentials, with relative errors below 2⁻⁴¹ unless they overflow or underflow."""
    values = values.clip(-750, 750)
    exponents = np.rint(values / LOG_TWO)
    return np.ldexp(_polynomial(_EXP, values - exponents * LOG_TWO), exponents.astype(np.intc))


def _polynomial(coefficients: Sequence[float], x: NDArray[np.float64]) -> NDArray[np.float64]:
    """Follow Horner's rule in place, which is several times as fast as numpy's ``polyval``."""
    total = coefficients[-1] * x
    for coefficient in coefficients[-2:0:-1]:
        total += coefficient
        total *= x
    return total + coefficients[0]
