"""A combiner's regions, each with its rule and coefficients, for printouts and plots."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.tree.nodes import Way
from combitree.tree.splits import Splits

_Step = tuple[int, Way]  # A split, and the side taken.


@dataclass(frozen=True)
class Region:
    node: int
    conditions: list[str]  # One for each feature that bounds it.
    rows: float
    weights: NDArray[np.float64]  # (models, outputs). Two classes are one output.
    intercepts: NDArray[np.float64]  # (outputs,)


def regions_of(combiner: Any, with_gaps: Collection[int] = ()) -> list[Region]:
    """From left to right. The rules say where missing values go for the features `with_gaps`."""
    splits = Splits(combiner.blend_.regions, combiner.schema_, imported=False)
    nodes = splits.nodes
    bounds: dict[int, dict[int, _Bounds]] = {0: {}}
    regions = []
    for node, _, parent, side in splits.nodes.walk():
        if parent >= 0:
            feature, above = int(nodes.feature[parent]), bounds[parent]
            bounds[node] = above | {
                feature: above.get(feature, _Bounds()).then(splits, parent, side)
            }
        if not splits.nodes.is_leaf(node):
            continue
        conditions = [each.text(splits, f in with_gaps) for f, each in bounds[node].items()]
        rows = float(nodes.count[node])
        regions.append(
            Region(node, conditions, rows, *coefficients(nodes.values[node], combiner.blend_))
        )
    return regions


def coefficients(
    values: NDArray[np.float64], blend: _core.Blend
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A node's values, as a Region's weights and intercepts."""
    values = values.reshape(-1, blend.models + 1)
    return values[:, 1:].T, values[:, 0] * blend.settings.get("unit", [1])[0] + 0.0


@dataclass(frozen=True)
class _Bounds:
    """The splits on one feature along a path. A later one is always tighter than an earlier one."""

    lower: _Step | None = None
    upper: _Step | None = None  # Or the last set of categories.
    takes_missing: bool = True

    def then(self, splits: Splits, node: int, side: Way) -> "_Bounds":
        missing = self.takes_missing and bool(splits.nodes.fallback[node] == side)
        if node in splits.sets or splits.parts_missing_from_present(node):
            keep_bounds = (
                node not in splits.sets and side == Way.LEFT and (self.lower or self.upper)
            )
            return (
                _Bounds(self.lower, self.upper, False)
                if keep_bounds
                else _Bounds(None, (node, side), missing)
            )
        if side == Way.LEFT:
            return _Bounds(self.lower, (node, side), missing)
        present_only = self.upper and splits.parts_missing_from_present(self.upper[0])
        return _Bounds((node, side), None if present_only else self.upper, missing)

    def text(self, splits: Splits, mention_missing: bool) -> str:
        last = self.upper or self.lower
        assert last is not None
        text = splits.condition(*last)
        if self.lower and self.upper:
            text = f"{splits.threshold_text(self.lower[0])} < {text}"
        if mention_missing and self.takes_missing and not text.endswith(" is missing"):
            return f"({text} or missing)"
        return text
