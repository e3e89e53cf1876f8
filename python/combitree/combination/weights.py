"""The paper's optimal weights for one error matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core


def optimal_weights(E: Any) -> NDArray[np.float64]:
    """The weights that sum to one and minimise w'Ew, shape (models,).

    E[i, j] is the mean product of model i's and model j's errors. It may be singular: where many
    weights tie, the shortest is returned, so duplicate models share equally.
    """
    errors = np.asarray(E, dtype=np.float64)
    if errors.ndim != 2 or not 1 <= len(errors) == errors.shape[1] <= _core.MOST_MODELS:
        raise ValueError(
            f"E must be a square matrix for 1 to {_core.MOST_MODELS} models; "
            f"got shape {errors.shape}"
        )
    if not np.isfinite(errors).all():
        raise ValueError("E has a NaN or an infinite value")
    if np.abs(errors / 2 - errors.T / 2).max() > 1e-6 * np.abs(errors).max():
        raise ValueError("E is not symmetric; for errors e of shape (rows, models), pass e.T @ e")
    errors = errors / 2 + errors.T / 2
    if np.linalg.eigvalsh(errors / (np.abs(errors).max() or 1))[0] < -1e-5:
        raise ValueError("E is not positive semi-definite, so it is not an error matrix")
    return _core.optimal_weights(errors)
