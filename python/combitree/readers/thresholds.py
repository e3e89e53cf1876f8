"""Other programs' comparisons, as the largest double that still goes left."""

import math
import struct
from collections.abc import Callable
from ctypes import c_float

import numpy as np
from numpy.typing import ArrayLike, NDArray

_DOUBLE, _BITS = struct.Struct("d"), struct.Struct("q")


def through_float32(thresholds: ArrayLike) -> NDArray[np.float64]:
    """The t' for which x <= t' exactly when float32(x) <= t."""
    exact = np.asarray(thresholds, np.float64)
    with np.errstate(over="ignore", under="ignore"):
        nearest = exact.astype(np.float32)
        low = np.where(nearest > exact, np.nextafter(nearest, np.float32(-np.inf)), nearest)
        high = np.nextafter(low, np.float32(np.inf))
        # Rounding treats an infinity as the next power of two after the largest float32.
        ends = np.clip(np.array([low, high], np.float64), -(2.0**128), 2.0**128)
        middle = (ends[0] + ends[1]) / 2
        folded = np.where(middle.astype(np.float32) == low, middle, np.nextafter(middle, -np.inf))
    return np.where(exact == np.inf, np.inf, folded)


def as_float32(number: float) -> float:
    return c_float(number).value


def below(number: float) -> float:
    """The t for which x <= t exactly when x < number."""
    return math.nextafter(number, -math.inf)


def float32_edge(level: float) -> float:
    """Near the largest double that rounds to a float32 of at most `level`."""
    fraction, power = math.frexp(max(-1e39, min(level, 1e39)))
    if power < -125 or not level:
        return float(through_float32(level))
    return math.ldexp(
        math.floor(fraction * 2**24) + (0.25 if fraction == -0.5 else 0.5), power - 24
    )


def last_where(holds: Callable[[float], bool], low: float, high: float, guess: float) -> float:
    """The last double that `holds`. It is true at `low`, false at `high`, and changes once."""
    if low < guess < high:
        if holds(guess):
            if not holds(math.nextafter(guess, math.inf)):
                return guess
        elif holds(below(guess)):
            return below(guess)
    first, last = _rank(low), _rank(high)
    probe, stride = _rank(guess) if low < guess < high else first, 1
    while last - first > 1:
        if not first < probe < last:  # The strides from the guess have passed the answer.
            probe, stride = (first + last) // 2, 0
        if holds(_ranked(probe)):
            first, probe = probe, probe + stride
        else:
            last, probe = probe, probe - stride
        stride *= 4
    return _ranked(first)


def _rank(number: float) -> int:
    """Consecutive doubles have consecutive ranks."""
    bits: int = _BITS.unpack(_DOUBLE.pack(abs(number)))[0]
    return -bits if number < 0 else bits


def _ranked(rank: int) -> float:
    return math.copysign(_DOUBLE.unpack(_BITS.pack(abs(rank)))[0], rank)
