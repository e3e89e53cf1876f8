"""Distances beside NumPy, a consensus beside distilling, and the rest beside growing the trees."""

from itertools import combinations

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import euclidean_distances
from sklearn.tree import DecisionTreeRegressor

from combitree import ConsensusTree, MallowsMixture, read_trees, tree_distances
from timing.measure import cell, header, row, seconds, versus, wanted
from timing.shapes import Shape, problem

# (trees, leaves in each or None for fully grown, the rows of X)
SAMPLES = [
    (100, 32, Shape(rows=10_000)),
    *((trees, 32, Shape(rows=10_000)) for trees in (10, 1000)),
    (5000, 32, Shape(rows=1000)),
    *((trees, None, Shape(rows=10_000)) for trees in (10, 100)),
    (5000, None, Shape(rows=1000)),
    *((100, 32, Shape(rows=rows)) for rows in (300, 300_000)),
    *((100, 32, Shape(rows=10_000, features=n)) for n in (5, 1000)),
    (100, 32, Shape(rows=10_000, classes=100)),
    (100, 32, Shape(rows=10_000, threads=1)),
]
MOST_GROWN_ON = 5000
MOST_PAIRS = 2000  # NumPy's matching distances are timed on this many pairs, and scaled up.


def topology_by_hand(forest: RandomForestClassifier) -> np.ndarray:
    """Numbers each split's path in Python, then takes a sparse product."""
    numbers: dict[tuple[int, int, int], int] = {}
    entries = []
    for index, member in enumerate(forest):
        tree = member.tree_
        left, right, feature = (
            a.tolist() for a in (tree.children_left, tree.children_right, tree.feature)
        )
        pending = [(0, -1, 0)]
        while pending:
            node, above, side = pending.pop()
            if left[node] >= 0:
                path = numbers.setdefault((above, side, feature[node]), len(numbers))
                entries.append((index, path))
                pending += [(left[node], path, 0), (right[node], path, 1)]
    has = sparse.csr_array((np.ones(len(entries)), np.transpose(entries)))
    shared = (has @ has.T).toarray()
    return shared.diagonal()[:, None] + shared.diagonal() - 2 * shared


def matching_seconds(forest: RandomForestClassifier, X: np.ndarray) -> float:
    leaves = np.ascontiguousarray(forest.apply(X).T)
    some = leaves[: int((2 * MOST_PAIRS) ** 0.5)]
    size = int(leaves.max()) + 1

    def together(codes: np.ndarray) -> int:
        dense = size**2 < 10 * len(X)
        return (
            (np.bincount(codes) if dense else np.unique(codes, return_counts=True)[1]) ** 2
        ).sum()

    part = seconds(lambda: [together(a * size + b) for a, b in combinations(some, 2)])
    scale = len(leaves) * (len(leaves) - 1) / (len(some) * (len(some) - 1))
    return seconds(lambda: forest.apply(X)) + part * scale


def time_sample(trees: int, leaves: int | None, shape: Shape) -> list[str]:
    data, jobs = problem(shape), {"n_jobs": shape.threads}
    X = data.X.astype(np.float32)
    forest = RandomForestClassifier(trees, max_leaf_nodes=leaves, random_state=0, **jobs)
    growing = seconds(lambda: forest.fit(X[:MOST_GROWN_ON], data.y[:MOST_GROWN_ON]))
    distilled = DecisionTreeRegressor(max_leaf_nodes=16)
    distilling = seconds(lambda: distilled.fit(X, forest.predict_proba(X)))

    def partition_by_hand() -> np.ndarray:
        return euclidean_distances([tree.predict_proba(X).ravel() for tree in forest], squared=True)

    def fit(method: str, rows: np.ndarray | None) -> float:
        return seconds(lambda: ConsensusTree(method, **jobs).fit(forest, rows))

    consensus = ConsensusTree().fit(forest, X[:MOST_GROWN_ON])
    return [
        cell(seconds(lambda: read_trees(forest)), growing),
        versus(lambda: tree_distances(forest, **jobs), lambda: topology_by_hand(forest)),
        versus(lambda: tree_distances(forest, "partition", X, **jobs), partition_by_hand),
        cell(
            seconds(lambda: tree_distances(forest, "matching", X, **jobs)),
            matching_seconds(forest, X),
        ),
        cell(fit("mmd", X), distilling),
        cell(fit("medoid", X), distilling),
        cell(fit("mmd", None), growing),
        cell(seconds(lambda: ConsensusTree(metric="topology", **jobs).fit(forest)), growing),
        cell(fit("mle", None), growing),
        cell(seconds(lambda: MallowsMixture(2, **jobs).fit(forest)), growing),
        versus(lambda: consensus.predict_proba(X), lambda: distilled.predict(X)),
    ]


def run(only: str) -> None:
    header(
        *("Sample", "Read", "Topology", "Partition", "Matching", "MMD with X", "Medoid with X"),
        *("MMD", "Topology MMD", "MLE", "Mixture", "Predict"),
    )
    for trees, leaves, shape in SAMPLES:
        name = f"{trees:,} {'shallow' if leaves else 'full'} trees, {shape}"
        if wanted(only, name):
            row([name, *time_sample(trees, leaves, shape)])
