"""Checks of scalar arguments that every estimator shares."""

import os
import sys
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np

from combitree import _core


def check_integer(name: str, value: Any, least: int, most: int = 2**31 - 1, also: str = "") -> int:
    """`also` names the other values that the caller accepts, for the message."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise ValueError(
            f"{name} must be {also and also + ' or '}an integer from {least} to {most}; "
            f"got {value!r}"
        )
    return int(value)


def check_number(
    name: str, value: Any, least: float = 0, also: str = "", most: float = sys.float_info.max
) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        upper = f" and at most {most:g}" * (most < sys.float_info.max)
        raise ValueError(
            f"{name} must be {also and also + ' or '}a finite number of at least {least:g}{upper}; "
            f"got {value!r}"
        )
    return float(value)


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if not (value is None or np.isscalar(value)) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")


def seed_of(random_state: Any) -> int:
    """None is a fixed seed, so that defaults are deterministic."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31 - 1))
    if random_state is None:
        return 0
    return check_integer("random_state", random_state, 0, 2**32 - 1, "None, a generator")


@cache
def _cores() -> int:
    from joblib import cpu_count  # Slow to import.

    limit = os.environ.get("OMP_NUM_THREADS", "")  # joblib sets it in its worker processes.
    return min(int(cpu_count()), int(limit) if limit.isdecimal() and int(limit) else 2**15)


def thread_count(n_jobs: Any) -> int:
    """None and -1 mean every core, -2 all but one, and so on."""
    if n_jobs is None:
        return _cores()
    jobs = check_integer("n_jobs", n_jobs, -(2**15), 2**15, "None")
    if jobs == 0:
        raise ValueError("n_jobs must not be 0; use None for every core, or 1 for one thread")
    return jobs if jobs > 0 else max(1, _cores() + 1 + jobs)


def check_levels(quantiles: Any) -> list[float]:
    levels = np.atleast_1d(quantiles)
    sound = levels.dtype.kind == "f" and levels.ndim == 1 and 0 < len(levels) <= _core.MOST_CLASSES
    if not (sound and (np.diff([1e-9, *levels, 1 - 1e-9]) > 0).all()):
        raise ValueError(
            f"quantiles must be up to {_core.MOST_CLASSES} ascending levels between 0 and 1, "
            f"such as [0.1, 0.5, 0.9]; got {quantiles!r}"
        )
    return [float(level) for level in levels]
