"""What the user hands over as `trees`: one source, a list of them, or {site: source}."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.targets import as_vector, check_weights
from combitree.readers import read_trees
from combitree.readers.estimators import refuse_loose_members
from combitree.tree import Tree


class Sources:
    """names: those of the sites, or None. each: the sources, in order."""

    def __init__(self, trees: Any, needs_labels: bool = True) -> None:
        self.names = list(trees) if isinstance(trees, Mapping) else None
        if self.names is not None:
            self.each = [_listed(source, needs_labels) for source in trees.values()]
        else:
            listed = _listed(trees, needs_labels)
            self.each = listed if isinstance(listed, list) else [listed]
        if not self.each:
            raise ValueError("trees holds no tree; give at least one")

    def weights(self, sizes: list[int], given: Any, rows: Any, own: Any) -> NDArray[np.float64]:
        """One for each member, where the sources have `sizes` members, grown on `rows` each.

        `own` is each member's say within its source, which averages 1.
        """
        total = sum(sizes)
        if given is None:
            return np.ones(total) * own
        if isinstance(given, str):
            if given != "rows":
                raise ValueError(
                    f"tree_weight must be None, 'rows', an array or a dict; got {given!r}"
                )
            if not np.all(rows):
                raise ValueError(
                    f"tree_weight='rows' needs each tree's number of training rows, and tree "
                    f"{np.argmin(rows)} does not record it; give the weights as an array"
                )
            shares = own * rows / np.repeat(sizes, sizes)
            return np.asarray(shares / shares.mean())
        if self.names and hasattr(given, "keys"):
            if differ := sorted(set(self.names) ^ set(given.keys()), key=str):
                raise ValueError(
                    f"tree_weight and trees must name the same sites; see {differ[0]!r}"
                )
            given = [given[name] for name in self.names]
        elif isinstance(given, Mapping):
            raise ValueError(
                "tree_weight names sites, but trees does not; give trees as a dict too"
            )
        count = len(as_vector(given, "tree_weight"))
        if count not in (total, len(sizes)):
            raise ValueError(
                f"tree_weight has {count} entries; give one for each of the {total} trees"
                + f" or of the {len(sizes)} sources" * (len(sizes) != total)
            )
        weights = check_weights(given, "tree_weight", count)
        return weights if count == total else own * np.repeat(weights / sizes, sizes)


def trees_in(source: Any) -> list[Tree]:
    """The trees of anything that `read_trees` takes, or of a list of such."""
    if isinstance(source, Tree):
        return [source]
    if isinstance(source, Mapping):
        source = list(source.values())
    if _is_list(source):
        return [tree for each in source for tree in trees_in(each)]
    return read_trees(source)


def _listed(source: Any, needs_labels: bool) -> Any:
    if not _is_list(source):
        return source
    members = list(source)
    refuse_loose_members(members, needs_labels)
    return [_listed(member, needs_labels) for member in members]


def _is_list(source: Any) -> bool:
    """Forests and Pipelines can be iterated too, but are read whole."""
    single = isinstance(source, str | bytes | PathLike | Mapping)
    is_model = hasattr(source, "get_params") or hasattr(source, "predict")
    is_table = len(getattr(source, "shape", ())) > 1  # read_trees refuses it, and says why.
    return isinstance(source, Iterable) and not (single or is_model or is_table)
