"""What the user hands over as `trees`, `X`, `y` and `tree_weight`, made ready for the core."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.consensus.alignment import align
from combitree.data.labels import label_text
from combitree.data.targets import as_vector, check_weights, encode_labels
from combitree.readers import read_trees
from combitree.tree import Tree


def trees_in(source: Any) -> list[Tree]:
    """The trees of anything that `read_trees` takes, or of a list of such."""
    if isinstance(source, Tree):
        return [source]
    if isinstance(source, Mapping):
        source = list(source.values())
    if _is_list(source):
        return [tree for each in source for tree in trees_in(each)]
    return read_trees(source)


def _is_list(source: Any) -> bool:
    """Forests and Pipelines can be iterated too, but are read whole."""
    single = isinstance(source, str | bytes | PathLike | Mapping) or hasattr(source, "get_params")
    is_table = len(getattr(source, "shape", ())) > 1  # read_trees refuses it, and says why.
    return isinstance(source, Iterable) and not (single or is_table)


class Sample:
    """Aligned trees, less those of weight zero.

    kept: each tree's position among those given.
    sites: each given tree's site, or None if they came without names.
    """

    def __init__(self, trees: Any, tree_weight: Any = None) -> None:
        named = isinstance(trees, Mapping)
        sources = trees.values() if named else trees if _is_list(trees) else [trees]
        groups = [trees_in(source) for source in sources]
        if not groups or not all(groups):
            raise ValueError("trees holds no tree, or a site with none; give at least one")
        names = list(trees) if named else None
        given = [tree for group in groups for tree in group]
        weights = _weights(groups, names, tree_weight)

        self.size = len(given)
        self.sites = names and [str(n) for n, g in zip(names, groups, strict=True) for _ in g]
        self.kept = np.flatnonzero(weights)
        self.weights = weights[self.kept]
        self.aligned = align([given[index] for index in self.kept])
        self.classes = self.aligned.frame.classes
        self.core = _core.Sample(self.aligned.structures, self.weights, self.classes is not None)

    def table(self, X: Any) -> _core.Table | None:
        if X is None:
            return None
        frame = self.aligned.frame
        source = frame.rows_of(X)
        if source.rows == 0:
            raise ValueError("X has no rows; give at least one, or leave X out")
        return frame.schema.table(source, self.core.features)

    def targets(self, y: Any, table: _core.Table | None) -> NDArray[np.float64] | None:
        """Each row's class position, or its value for regression."""
        if y is None:
            return None
        if table is None:
            raise ValueError("y was given without X; give the rows that it belongs to")
        if self.classes is None:
            return _finite(as_vector(y, "y", table.rows))
        labels, codes = encode_labels(y, table.rows)
        place = {label_text(label): index for index, label in enumerate(self.classes)}
        if unknown := [label for label in labels.tolist() if label_text(label) not in place]:
            raise ValueError(
                f"y has the label {unknown[0]!r}, but the trees know {self.classes.tolist()[:20]}. "
                "Match them with read_trees(source, rename=...), or add it with classes="
            )
        return np.array([place[label_text(label)] for label in labels], np.float64).take(codes)

    def spread(self, values: NDArray[Any]) -> NDArray[np.float64]:
        """One row for each tree given: its row of `values`, or NaN if its weight is zero."""
        rows = np.full((self.size, *values.shape[1:]), np.nan)
        rows[self.kept] = values
        return rows

    def names(self, features: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.aligned.frame.schema.names[feature] for feature in features)


def _finite(y: NDArray[Any]) -> NDArray[np.float64]:
    try:
        values = y.astype(np.float64)
    except (TypeError, ValueError):
        raise ValueError("y must hold numbers, because these are regression trees") from None
    if not np.isfinite(values).all():
        raise ValueError("y contains NaN or infinity; drop those rows")
    return values


def _weights(groups: list[list[Tree]], names: list[Any] | None, given: Any) -> NDArray[np.float64]:
    sizes = np.array([len(group) for group in groups])
    total = int(sizes.sum())
    if given is None:
        return np.ones(total)
    if isinstance(given, str):
        rows = _rows(groups, given) / np.repeat(sizes, sizes)
        return np.asarray(rows / rows.mean())
    if names and hasattr(given, "keys"):
        if differ := sorted(set(names) ^ set(given.keys()), key=str):
            raise ValueError(f"tree_weight and trees must name the same sites; see {differ[0]!r}")
        given = [given[name] for name in names]
    elif isinstance(given, Mapping):
        raise ValueError("tree_weight names sites, but trees does not; give trees as a dict too")
    count = len(as_vector(given, "tree_weight"))
    if count not in (total, len(groups)):
        raise ValueError(
            f"tree_weight has {count} entries; give one for each of the {total} trees"
            + f" or of the {len(groups)} sources" * (len(groups) != total)
        )
    weights = check_weights(given, "tree_weight", count)
    return weights if count == total else np.repeat(weights / sizes, sizes)


def _rows(groups: list[list[Tree]], given: str) -> NDArray[np.float64]:
    if given != "rows":
        raise ValueError(f"tree_weight must be None, 'rows', an array or a dict; got {given!r}")
    rows = np.array([_core.root_count(tree.structure) for group in groups for tree in group])
    if not rows.all():
        raise ValueError(
            f"tree_weight='rows' needs each tree's number of training rows, and tree "
            f"{rows.argmin()} does not record it; give the weights as an array"
        )
    return rows
