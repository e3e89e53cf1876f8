"""A combiner's regions, each with its rule and coefficients, for printouts and plots."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.tree.splits import Splits


@dataclass(frozen=True)
class Region:
    node: int
    conditions: list[str]  # One for each feature that bounds it.
    rows: float
    weights: NDArray[np.float64]  # (models, outputs). Two classes are one output.
    intercepts: NDArray[np.float64]  # (outputs,)


def regions_of(combiner: Any, with_gaps: Collection[int] = ()) -> list[Region]:
    """From left to right. The rules say where missing values go for the features `with_gaps`."""
    splits = Splits(combiner.blend_.regions, combiner.schema_)
    counts, values = splits.nodes.count, splits.nodes.values
    return [
        Region(node, conditions, float(counts[node]), *coefficients(values[node], combiner.blend_))
        for node, conditions in splits.conditions(with_gaps).items()
    ]


def coefficients(
    values: NDArray[np.float64], blend: _core.Blend
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A node's values, as a Region's weights and intercepts."""
    values = values.reshape(len(blend.corrections), -1)[:, : blend.models + 1]
    return values[:, 1:].T, values[:, 0] * blend.settings.get("unit", [1])[0] + 0.0
