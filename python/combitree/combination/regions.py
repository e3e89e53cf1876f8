"""A combiner's regions, each with its rule and coefficients, for printouts and plots."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from combitree.combination.combiner import Combiner
from combitree.splits import Splits, Way, number_text

_Step = tuple[int, Way]  # A split, and the side taken.


@dataclass(frozen=True)
class Region:
    node: int
    conditions: list[str]  # One for each feature that bounds it.
    rows: float
    weights: NDArray[np.float64]  # (models, classes), as Combiner.weights gives.
    intercepts: NDArray[np.float64]  # (classes,)


def regions_of(combiner: Combiner, with_gaps: Collection[int] = ()) -> list[Region]:
    """From left to right. The rules say where missing values go for the features `with_gaps`."""
    splits = Splits(combiner.blend_.regions, combiner.schema_, imported=False)
    state, models = splits.state, len(combiner.model_names_)
    bounds: dict[int, dict[int, _Bounds]] = {0: {}}
    regions = []
    for node, _, parent, side in splits.walk():
        if parent >= 0:
            feature, above = int(state["feature"][parent]), bounds[parent]
            bounds[node] = above | {
                feature: above.get(feature, _Bounds()).then(splits, parent, side)
            }
        if not splits.is_leaf(node):
            continue
        conditions = [each.text(splits, f in with_gaps) for f, each in bounds[node].items()]
        rows = float(state["count"][node])
        regions.append(Region(node, conditions, rows, *coefficients(state["values"][node], models)))
    return regions


def coefficients(
    values: NDArray[np.float64], models: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """A node's values, as a Region's weights and intercepts."""
    values = values.reshape(-1, models + 1)
    if len(values) == 1:  # Two classes share their weights and halve their intercept.
        values = np.repeat(values, 2, axis=0)
        values[:, 0] *= -0.5, 0.5
    return values[:, 1:].T, values[:, 0] + 0.0


@dataclass(frozen=True)
class _Bounds:
    """The splits on one feature along a path. A later one is always tighter than an earlier one."""

    lower: _Step | None = None
    upper: _Step | None = None  # Or the last set of categories.
    takes_missing: bool = True

    def then(self, splits: Splits, node: int, side: Way) -> "_Bounds":
        missing = self.takes_missing and bool(splits.state["fallback"][node] == side)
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
            text = f"{number_text(splits.state['threshold'][self.lower[0]])} < {text}"
        if mention_missing and self.takes_missing and not text.endswith(" is missing"):
            return f"({text} or missing)"
        return text
