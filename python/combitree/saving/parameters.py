"""An estimator's parameters. They play no part in its answers, so one that is not JSON is only
named, and the model still saves."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from combitree.saving.values import NUMBER, TEXT, Codec, expect, mapping_of, members_of


@dataclass(frozen=True, repr=False)
class Unsaved:
    """Stands for a splitter, a generator or the like. `fit` refuses it, since a default in its
    place would refit differently in silence."""

    name: str

    def __repr__(self) -> str:
        return f"<{self.name}, which was not saved: set this parameter again to refit>"


def _write(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if value is None or isinstance(value, str | int):
        return value
    if _is_finite(value):
        return float(value)
    if isinstance(value, float):
        return {"number": NUMBER.write(value)}
    if isinstance(value, dict) and all(type(k) is str and _is_finite(v) for k, v in value.items()):
        return {"numbers": mapping_of(NUMBER).write(value)}
    is_vector = isinstance(value, list | tuple | range) or getattr(value, "ndim", None) == 1
    if is_vector and all(map(_is_finite, value)):
        return [_write(entry) for entry in value]
    return {"unsaved": value.name if isinstance(value, Unsaved) else type(value).__name__}


def _read(value: Any) -> Any:
    if isinstance(value, list):
        return expect(all(type(v) in (int, float, bool) for v in value), "numbers", value)
    if not isinstance(value, dict):
        return value
    if "numbers" in value:
        return mapping_of(NUMBER).read(members_of(value, ["numbers"])["numbers"])
    if "number" in value:
        return NUMBER.read(members_of(value, ["number"])["number"])
    return Unsaved(TEXT.read(members_of(value, ["unsaved"])["unsaved"]))


def _is_finite(value: Any) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


PARAMETER = Codec(_write, _read)
# The estimator checks the names. One that a file lacks keeps its default.
PARAMETERS = mapping_of(PARAMETER)
