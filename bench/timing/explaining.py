"""A consensus of any model beside distilling it, and the calls for sites beside pooling rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from statsmodels.stats.meta_analysis import combine_effects

from combitree import ConsensusTree, compare_sites, fidelity_path, site_counts
from timing.measure import header, row, task_times, versus, wanted
from timing.shapes import Shape, problem

SHAPES = [
    *(Shape(rows=rows) for rows in (1000, 30_000, 300_000)),
    Shape(rows=30_000, features=200),
    Shape(rows=30_000, classes=10),
]
# (sites, the rows of all together)
SITES = [(13, 4000), (13, 300_000), (200, 300_000)]
SIZES = (4, 8, 16)
SEARCHED_ROWS, MOST_GROWN_ON = 18_000, 5000


def time_model(shape: Shape) -> list[str]:
    """On a small table the peer gets as many synthetic rows, and is not timed making them."""
    data = problem(shape)
    model = LGBMClassifier(verbose=-1).fit(data.X[:MOST_GROWN_ON], data.y[:MOST_GROWN_ON])
    rows = data.X[np.arange(max(len(data.X), SEARCHED_ROWS)) % len(data.X)]
    if len(rows) > len(data.X):
        rows = rows + np.random.default_rng(0).normal(0, 0.3, rows.shape)

    def distil(answer: Callable[[Any], Any], kind: Any, sizes: tuple[int, ...] = (16,)) -> Any:
        answers = answer(rows)
        return [kind(max_leaf_nodes=leaves).fit(rows, answers) for leaves in sizes]

    return [
        versus(
            lambda: ConsensusTree().fit(model, data.X),
            lambda: distil(model.predict_proba, DecisionTreeRegressor),
        ),
        versus(
            lambda: ConsensusTree(metric="disagreement").fit(model, data.X),
            lambda: distil(model.predict, DecisionTreeClassifier),
        ),
        versus(
            lambda: fidelity_path(model, data.X, sizes=SIZES),
            lambda: distil(model.predict_proba, DecisionTreeRegressor, SIZES),
        ),
    ]


def time_sites(sites: int, rows: int) -> list[str]:
    data = problem(Shape(rows=rows))
    X, y = data.X, data.y
    own = {site: (X[site::sites], y[site::sites]) for site in range(sites)}
    trees = {site: DecisionTreeClassifier(max_leaf_nodes=8).fit(*own[site]) for site in own}
    pooled, tree = DecisionTreeClassifier(max_leaf_nodes=8).fit(X, y), ConsensusTree().fit(trees)
    counts = {site: site_counts(tree, *own[site]) for site in own}
    rates = np.array([each.means[:, 1] for each in counts.values()]).T
    variances = 0.25 / np.array([each.rows + 1 for each in counts.values()]).T

    def pool_each_leaf() -> list[Any]:
        pairs = zip(rates, variances, strict=True)
        return [combine_effects(*pair, method_re="dl").summary_frame() for pair in pairs]

    return [
        versus(lambda: ConsensusTree().fit(trees), lambda: pooled.fit(X, y)),
        versus(
            lambda: site_counts(tree, X, y),
            lambda: pd.Series(y).groupby(pooled.apply(X)).agg(["size", "mean"]),
        ),
        versus(lambda: compare_sites(tree, counts), pool_each_leaf),
    ]


def cores_with_work(trees: int, leaves: int | None, rows: int) -> float:
    """A fit's whole time, Python's part included, over that of its longest chain of tasks."""
    data = problem(Shape(rows=rows))
    forest = RandomForestClassifier(trees, max_leaf_nodes=leaves, n_jobs=-1, random_state=0)
    forest.fit(data.X[:MOST_GROWN_ON], data.y[:MOST_GROWN_ON])
    whole, chain = task_times(lambda: ConsensusTree().fit(forest, data.X), 3)
    return whole / chain


def run(only: str) -> None:
    header("LightGBM on", "Consensus", "Disagreement", "Fidelity path")
    for shape in SHAPES:
        if wanted(only, str(shape)):
            row([str(shape), *time_model(shape)])
    print()
    header("Sites", "From the trees alone", "site_counts", "compare_sites")
    for sites, rows in SITES:
        if wanted(only, name := f"{sites} sites, {rows:,} rows"):
            row([name, *time_sites(sites, rows)])
    print()
    header("Consensus of", "Task time / longest chain")
    for trees, leaves, rows in (200, 64, 50_000), (200, 64, 1_000_000), (100, None, 300_000):
        if wanted(only, name := f"{trees} {'shallow' if leaves else 'full'} trees, {rows:,} rows"):
            row([name, f"{cores_with_work(trees, leaves, rows):.1f}"])
