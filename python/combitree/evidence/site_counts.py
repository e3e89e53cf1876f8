"""What a site reports about a shared tree's leaves, in place of its rows."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from combitree.consensus.estimator import ConsensusTree
from combitree.consensus.leaves import outcomes_of
from combitree.consensus.regions import ratio
from combitree.data.labels import label_text
from combitree.data.options import check_integer
from combitree.tree import Tree
from combitree.tree.checks import require
from combitree.tree.nodes import Nodes


@dataclass(frozen=True, eq=False)
class SiteCounts:
    """Each array has an entry for each of `leaves`. `save` writes it as JSON.

    fingerprint: of the tree's rules and classes, so that counts for another tree are noticed.
    means: (leaves, classes), each class's share of the rows; or (leaves, 1), the mean of y.
    variances: for regression, of y in each leaf, with the rows as divisor; else None.
    withheld: the leaves whose entries were set to 0 because a count was too small.
    """

    fingerprint: str
    leaves: NDArray[np.int64]
    rows: NDArray[np.int64]
    means: NDArray[np.float64]
    variances: NDArray[np.float64] | None
    withheld: tuple[int, ...]

    def __post_init__(self) -> None:
        spread = np.zeros(len(self.leaves)) if self.variances is None else self.variances
        sizes = {len(each) for each in (self.leaves, self.rows, self.means, spread)}
        require(len(sizes) == 1, "rows, means and variances need an entry for each leaf")
        require(
            bool(np.isfinite(self.means).all() & np.isfinite(spread).all()), "a mean is not finite"
        )
        require(
            bool((self.rows >= 0).all() & (spread >= 0).all()), "a count or variance is negative"
        )
        if self.variances is None:
            whole = np.allclose(self.means.sum(axis=1), self.rows > 0) and (self.means >= 0).all()
            require(bool(whole), "a leaf's class shares do not sum to one")

    def __repr__(self) -> str:
        withheld = f", {len(self.withheld)} withheld" * bool(self.withheld)
        return f"<SiteCounts: {self.rows.sum()} rows in {len(self.leaves)} leaves{withheld}>"


def site_counts(tree: Any, X: Any, y: Any, *, min_count: int = 0) -> SiteCounts:
    """Count a site's rows and outcomes in each leaf of a shared tree, for `compare_sites`.

    tree: a fitted ConsensusTree or a Tree.
    min_count: withhold each leaf that has some rows, or some of a class, but fewer than this.
    """
    tree, least = tree_of(tree), check_integer("min_count", min_count, 0)
    ends, size = tree.apply(X).astype(np.intp), tree.structure.size
    outcomes, rows = outcomes_of(y, tree.classes, len(ends)), np.bincount(ends, minlength=size)
    variances = None
    if tree.classes is None:
        counts, means = rows[:, None], ratio(np.bincount(ends, outcomes, size), rows)[:, None]
        variances = ratio(np.bincount(ends, (outcomes - means[ends, 0]) ** 2, size), rows)
    else:
        width = len(tree.classes)
        counts = np.bincount(ends * width + outcomes, minlength=size * width).reshape(size, width)
        means = ratio(counts, rows[:, None])
    leaves = np.array(tree.structure.leaves, np.int64)
    small = np.asarray(((counts > 0) & (counts < least)).any(axis=1))
    return SiteCounts(
        fingerprint_of(tree),
        leaves,
        np.where(small, 0, rows)[leaves],
        np.where(small[:, None], 0, means)[leaves],
        None if variances is None else np.where(small, 0, variances)[leaves],
        tuple(leaves[small[leaves]].tolist()),
    )


def tree_of(model: Any) -> Tree:
    if isinstance(model, ConsensusTree):
        check_is_fitted(model)
        return model.tree_
    if not isinstance(model, Tree):
        raise TypeError(
            f"tree must be a fitted ConsensusTree or a Tree; got {type(model).__name__}. For "
            "another library's tree, pass read_trees(source)[0]"
        )
    return model


def fingerprint_of(tree: Tree) -> str:
    nodes, schema = Nodes.of(tree.structure), tree.schema
    splits = nodes.splits
    parts = [
        [
            each[splits].tolist()
            for each in (nodes.left, nodes.right, nodes.threshold, nodes.fallback)
        ],
        [schema.names[feature] for feature in nodes.feature[splits]],
        [
            [schema.categories[nodes.feature[at]][code] for code in left]
            for at, left, _ in nodes.sets
        ],
        None if tree.classes is None else [*map(label_text, tree.classes)],
    ]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
