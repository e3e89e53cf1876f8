"""A confidence interval for a weighted mean, from rows that come in independent units."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

_LEAST_UNITS = 4  # Fewer say too little of their own spread.


def interval(
    gaps: NDArray[np.float64],
    weights: NDArray[np.float64],
    units: NDArray[np.intp],
    tail: float,
    variances: NDArray[np.float64] | None = None,
) -> tuple[float, float, float]:
    """The mean of `gaps`, and bounds that are each wrong with chance `tail`.

    units: numbered from 0.
    variances: the least that each row's gap is taken to vary. With a rare outcome, the rows that
        decide the mean may not be in the sample at all.
    """
    shares = weights / weights.sum()
    mean, size = float(shares @ gaps), float(abs(gaps).max()) or 1
    leverage = np.bincount(units, shares)
    effective = 1 / (leverage @ leverage)
    if effective < _LEAST_UNITS - 1e-9:
        return mean, -np.inf, np.inf
    # A large unit pulls the mean toward itself, which hides part of its own residual.
    residuals = np.bincount(units, shares * (gaps - mean) / size) / np.sqrt(1 - leverage)
    error = np.sqrt(residuals @ residuals)
    skew = ((residuals / error) ** 3).sum() if error else 0
    error *= size
    if variances is not None:
        error = max(error, np.sqrt(shares**2 @ variances))
    t = -stdtrit(effective - 1, tail)
    # The first term of the Cornish-Fisher expansion, used only to widen.
    lean = skew * (2 * t**2 + 1) / 6
    return mean, float(mean - (t + max(-lean, 0)) * error), float(mean + (t + max(lean, 0)) * error)
