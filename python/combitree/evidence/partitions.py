"""The regions of a comparison: a tree's leaves, or the values of a column."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.cells import Categories
from combitree.data.labels import LabelIndex, label_text
from combitree.data.sources import Source, source_of
from combitree.data.times import Times, time_text
from combitree.tree import Tree
from combitree.tree.numbers import fitted_schema, full_text
from combitree.tree.splits import Splits

# A column of numbers gives a region for each value if it has few, or if they look like codes.
_FEW_VALUES, _MOST_CODES, _ROWS_PER_CODE = 10, 100, 50
_BANDS = 5


class Leaves:
    """From left to right. The rules say where missing values go, if X has any."""

    def __init__(self, tree: Tree, X: Any, is_new: bool = False) -> None:
        """A tree that the user has seen keeps its printed thresholds. A new one's suit all of X."""
        table = tree.schema.table(tree.rows_of(X), tree.structure.features)
        schema = fitted_schema(tree.schema, tree.structure, table)
        self._tree, splits = tree, Splits(tree.structure, schema if is_new else tree.schema)
        reached, is_leaf = set(np.unique(tree.apply(X)).tolist()), splits.nodes.is_leaf
        # Rows may stop at an imported split.
        rules = {n: r for n, r in splits.rules(schema.gaps).items() if is_leaf(n) or n in reached}
        self.rules = list(rules.values())
        self._places = np.full(tree.structure.size, -1)
        self._places[list(rules)] = np.arange(len(rules))

    def apply(self, X: Any) -> NDArray[np.intp]:
        return self._places.take(self._tree.apply(X))


@dataclass(frozen=True)
class Segments:
    """One region for each of a column's `labels`, or else for each band between its `edges`. If
    it had missing values, they are the last."""

    column: str | int
    rules: list[str]
    labels: list[str] | None
    edges: NDArray[np.float64]

    @classmethod
    def of(cls, source: Source, column: str | int) -> "Segments":
        (place,) = source.positions(column, "regions")
        name, cells = source.names[place] if source.names else f"x{place}", source.column(place)
        labels, edges = None, np.empty(0)
        if isinstance(cells, Categories):
            labels, codes = cells.learnt(1)
            gaps = bool((codes < 0).any())
        else:
            numbers = cells.seconds if isinstance(cells, Times) else cells
            present = numbers[numbers == numbers]
            values, gaps = np.unique(present), len(present) < len(numbers)
            codes_at_most = min(_MOST_CODES, len(present) / _ROWS_PER_CODE)
            are_codes = len(values) <= codes_at_most and (values == values.round()).all()
            if not isinstance(cells, Times) and (len(values) <= _FEW_VALUES or are_codes):
                labels = [label_text(value) for value in values.tolist()]
            elif len(values):
                cuts = np.quantile(present, np.arange(1, _BANDS) / _BANDS, method="lower")
                edges = values[:-1] if len(values) <= _FEW_VALUES else np.unique(cuts)
                edges = edges[edges < values[-1]].astype(np.float64)
        if labels is None:
            kind = cells.kind if isinstance(cells, Times) else None
            rules = _bands(name, [time_text(e, kind) if kind else full_text(e) for e in edges])
        else:
            rules = [f"{name} = {label}" for label in labels]
        key = name if source.names and not source.default_names else place
        return cls(key, rules + [f"{name} is missing"] * bool(gaps), labels, edges)

    def apply(self, X: Any) -> NDArray[np.intp]:
        source = source_of(X)
        (place,) = source.positions(self.column, "regions")
        if self.labels is not None:
            codes = source.categories(place).coded_as(LabelIndex(self.labels, source.title(place)))
            count = len(self.labels)
            found = np.where(codes == count, len(self.rules), codes.astype(np.intp))
        else:
            if isinstance(cells := source.column(place), Categories):
                raise ValueError(f"{source.title(place)} holds categories, but the regions do not")
            numbers, count = (
                cells.seconds if isinstance(cells, Times) else cells,
                len(self.edges) + 1,
            )
            found = np.where(numbers == numbers, np.searchsorted(self.edges, numbers), -1)
        found[found < 0] = count
        if (strangers := np.flatnonzero(found >= len(self.rules))).size:
            raise ValueError(
                f"row {strangers[0]} is in no region: compare saw no such value in "
                f"{source.title(place)}"
            )
        return found


def _bands(name: str, edges: list[str]) -> list[str]:
    if not edges:
        return [f"{name} is present"]
    inner = [f"{low} < {name} <= {high}" for low, high in pairwise(edges)]
    return [f"{name} <= {edges[0]}", *inner, f"{name} > {edges[-1]}"]
