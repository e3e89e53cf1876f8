"""A decision tree that predicts: an imported one, or a consensus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.data.options import thread_count
from combitree.data.schema import Schema
from combitree.data.sources import Source, source_of
from combitree.tree.checks import check_trees
from combitree.tree.nodes import NO_ANSWER
from combitree.tree.numbers import number_text
from combitree.tree.outline import outline
from combitree.tree.splits import Splits

if TYPE_CHECKING:
    from combitree.drawing.branches import Support
    from combitree.drawing.sketch import Sketch


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """An immutable classification or regression tree. Get one from `read_trees`.

    structure: the nodes, whose values are class shares or one regression value.
    schema: the names of its features and categories.
    classes: the labels, in the order of `predict_proba`'s columns; None for regression.
    preprocess: what X goes through first, such as a Pipeline's earlier steps.
    needs_names: X must name its columns, because its sources give no one order for them.
    weight: its say in a consensus, where its source weighs its trees unequally.
    """

    structure: _core.Tree
    schema: Schema
    classes: NDArray[Any] | None = None
    preprocess: Callable[[Any], Any] | None = None
    needs_names: bool = False
    weight: float = 1.0

    def __post_init__(self) -> None:
        if self.classes is not None:
            self.classes.setflags(write=False)  # In place: a source's trees share one array.

    @property
    def n_leaves(self) -> int:
        return self.structure.n_leaves

    def rows_of(self, X: Any) -> Source:
        """X as the splits see it: after `preprocess`, and with names if they are needed."""
        rows = source_of(X if self.preprocess is None else self.preprocess(X))
        if self.needs_names and rows.names is None:
            raise ValueError(
                "X has no column names, and they cannot be matched by position: a file gives no "
                "order of columns, nor do trees whose columns differ. Pass a data frame, or give "
                "read_trees the names of X's columns as feature_names"
            )
        return rows

    def apply(self, X: Any, *, n_jobs: int | None = None) -> NDArray[np.int32]:
        """The node where each row ends, shape (rows,)."""
        table = self.schema.table(self.rows_of(X), self.structure.features)
        nodes = self.structure.route(table, thread_count(n_jobs), mark_refused=True)
        if nodes.min(initial=0) < 0:
            row = int((nodes < 0).argmax())
            raise ValueError(self._refusal(row, ~nodes[row]))
        return nodes

    def predict(self, X: Any, *, n_jobs: int | None = None) -> NDArray[Any]:
        """Each row's label or regression value, shape (rows,)."""
        return self._answers.take(self.apply(X, n_jobs=n_jobs))

    def predict_proba(self, X: Any, *, n_jobs: int | None = None) -> NDArray[np.float64]:
        """Class shares, shape (rows, classes)."""
        if self.classes is None:
            raise ValueError("a regression tree has no class probabilities; use predict")
        return self._splits.nodes.values.take(self.apply(X, n_jobs=n_jobs), axis=0)

    def export_text(self, note: Callable[[int], str] | None = None, missing: bool = False) -> str:
        """One line a branch. `note(node)` gives text to print beside each split.

        With `missing`, the branches that take missing values say so.
        """
        gaps = self.structure.features if missing else ()
        return outline(self._splits, self._describe, note, gaps)

    def __repr__(self) -> str:
        kind = "regression" if self.classes is None else f"{len(self.classes)} classes"
        return f"<Tree: {self.n_leaves} leaves, {kind}>"

    def __reduce__(self) -> tuple[Any, ...]:
        parts = self.structure, self.schema, self.classes, self.preprocess, self.needs_names
        return _restored, (*parts, self.weight)

    def _repr_html_(self) -> str:
        from combitree.drawing.notebook import image, page

        return page(self, image(self._sketch()))

    def _sketch(self, max_depth: int | None = None, support: Sequence["Support"] = ()) -> "Sketch":
        from combitree.drawing.diagrams import prediction_diagram

        return prediction_diagram(self._splits, self.classes, self._answers, support, max_depth)

    def _refusal(self, row: int, node: int) -> str:
        if self._splits.nodes.is_leaf(node):
            above = (parent for at, _, parent, _ in self._splits.nodes.walk() if at == node)
            return (
                f"row {row} of X ends in leaf {node}, past a split on column "
                f"{self._splits.name(next(above))!r}, and the tree's source does not say where "
                "such a row goes or what it predicts; drop the row"
            )
        surrogates = (each.feature for each in self._splits.nodes.surrogates if each.node == node)
        others = ", ".join(repr(self.schema.names[feature]) for feature in surrogates)
        return (
            f"row {row} of X has a missing value or an unknown category in column "
            f"{self._splits.name(node)!r}{others and f' (surrogates: {others})'}, and the tree's "
            "source does not say where such a row goes; fill it in or drop the row"
        )

    def _describe(self, node: int) -> str:
        nodes = self._splits.nodes
        if nodes.label.item(node) == NO_ANSWER:
            return "no prediction"
        values, rows, details = nodes.values[node].tolist(), nodes.count.item(node), []
        if self.classes is not None:
            likeliest = sorted(range(len(values)), key=values.__getitem__, reverse=True)[:3]
            shares = [f"{self._labels[c]} {values[c]:.0%}" for c in likeliest if values[c]]
            details.append(", ".join(shares))
        if nodes.count.item(0):  # Some sources give no counts.
            details.append(f"{number_text(rows)} row{'s' * (rows != 1)}")
        answer = number_text(values[0]) if self.classes is None else str(self._answers[node])
        return f"{answer} ({'; '.join(details)})" if details else answer

    @cached_property
    def _labels(self) -> list[str]:
        return [] if self.classes is None else [f"{label}" for label in self.classes]

    @cached_property
    def _splits(self) -> Splits:
        return Splits(self.structure, self.schema)

    @cached_property
    def _answers(self) -> NDArray[Any]:
        values, label = self._splits.nodes.values, self._splits.nodes.label
        if self.classes is None:
            return values[:, 0]
        return self.classes[np.where(label < 0, values.argmax(axis=1), label)]


def _restored(structure: _core.Tree, schema: Schema, classes: Any, *rest: Any) -> Tree:
    check_trees([structure], schema, classes)
    return Tree(structure, schema, classes, *rest)
