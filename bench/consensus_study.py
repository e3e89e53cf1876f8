"""The accuracy and stability of consensus trees, as the tables of docs/consensus-benchmarks.md.

python bench/consensus_study.py [forest] [sites] [study] [mixture]
"""

import sys
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from combitree import ConsensusTree, MallowsMixture, tree_distances
from datasets import OTHERS, SUITE, split
from waveform import waveform

Array = NDArray[Any]
Data = tuple[Array, Array, Array, Array]  # X, test X, y, test y
Record = dict[str, float]

SITES, SITE_ROWS, DEALS = 13, 300, 8
STUDY_ROWS, STUDY_TREES, RESAMPLES = 300, 100, 10


def error(model: Any, X: Array, y: Array) -> float:
    return float(np.mean(model.predict(X) != y))


def small_tree() -> DecisionTreeClassifier:
    return DecisionTreeClassifier(max_leaf_nodes=8, min_samples_leaf=5, random_state=0)


def from_forest(X: Array, X_test: Array, y: Array, y_test: Array) -> Record:
    X, y = X[:3000], y[:3000]
    forest = RandomForestClassifier(100, random_state=0).fit(X, y)
    distilled = DecisionTreeRegressor(max_leaf_nodes=16, random_state=0)
    distilled.fit(X, forest.predict_proba(X))
    target = forest.predict_proba(X_test)

    def gap(model: ConsensusTree) -> float:
        gaps = [model.predict_proba(X_test) - target, distilled.predict(X_test) - target]
        return float((gaps[0] ** 2).sum() / (gaps[1] ** 2).sum())

    consensus = ConsensusTree(max_leaves=16).fit(forest, X)
    cart = DecisionTreeClassifier(max_leaf_nodes=16, random_state=0).fit(X, y)
    return {
        "gap": gap(consensus),
        "gap, `smooth=False`": gap(ConsensusTree(max_leaves=16, smooth=False).fit(forest, X)),
        "error": error(consensus, X_test, y_test),
        "error without X": error(ConsensusTree(max_leaves=16).fit(forest), X_test, y_test),
        "CART": error(cart, X_test, y_test),
        "forest": error(forest, X_test, y_test),
    }


def from_sites(data: Data, deal: int) -> Record:
    """Deal 0 gives the sites the rows in order; the others shuffle them first."""
    X, X_test, y, y_test = data
    order = np.random.default_rng(deal).permutation(len(X)) if deal else np.arange(len(X))
    X, y = X[order[: SITES * SITE_ROWS]], y[order[: SITES * SITE_ROWS]]
    trees = [small_tree().fit(X[r], y[r]) for r in np.array_split(np.arange(len(X)), SITES)]
    return {
        "typical site": float(np.mean([error(tree, X_test, y_test) for tree in trees])),
        "trees only": error(ConsensusTree().fit(trees), X_test, y_test),
        "with unlabelled rows": error(ConsensusTree().fit(trees, X), X_test, y_test),
        "CART on all labels": error(small_tree().fit(X, y), X_test, y_test),
    }


def resamples(data: Data) -> Iterator[tuple[Array, Array, BaggingClassifier]]:
    for seed in range(RESAMPLES):
        rows = np.random.default_rng(seed).choice(len(data[0]), STUDY_ROWS, replace=False)
        X, y = data[0][rows], data[2][rows]
        yield X, y, BaggingClassifier(small_tree(), STUDY_TREES, random_state=seed).fit(X, y)


def compare_methods(data: Data) -> dict[str, Record]:
    """Each method's error, and how much its trees differ from one resample to another."""
    fitted: dict[str, list[Any]] = {}
    for X, y, bagged in resamples(data):
        rivals = {
            "MLE": ConsensusTree("mle"),
            "MMD, unfilled": ConsensusTree(metric="topology", max_leaves=None),
            **{f"MMD, {m}": ConsensusTree(metric=m) for m in ("topology", "partition", "matching")},
            **{f"medoid, {m}": ConsensusTree("medoid", m) for m in ("topology", "partition")},
        }
        fitted.setdefault("CART", []).append(small_tree().fit(X, y))
        for name, model in rivals.items():
            fitted.setdefault(name, []).append(model.fit(bagged, X).tree_)
    return {name: judge(trees, data[1], data[3]) for name, trees in fitted.items()}


def judge(trees: list[Any], X_test: Array, y_test: Array) -> Record:
    answers = [tree.predict(X_test) for tree in trees]
    leaves = [t.get_n_leaves() if hasattr(t, "get_n_leaves") else t.n_leaves for t in trees]
    return {
        "leaves": float(np.mean(leaves)),
        "error": float(np.mean([answer != y_test for answer in answers])),
        "disagreement": float(np.mean([a != b for a, b in combinations(answers, 2)])),
        "topology distance": float(tree_distances(trees)[np.triu_indices(len(trees), 1)].mean()),
    }


def waveform_data() -> Data:
    X, y = waveform(15_000, np.random.default_rng(0))
    return X[:10_000], X[10_000:], y[:10_000], y[10_000:]


def show(table: pd.DataFrame) -> None:
    rows = [["", *table.columns], ["---"] * (table.shape[1] + 1)]
    rows += [[name, *(f"{cell:.3f}" for cell in row)] for name, row in table.iterrows()]
    print("\n".join(f"| {' | '.join(map(str, row))} |" for row in rows), end="\n\n", flush=True)


def forest() -> None:
    for names in (SUITE, [*OTHERS, "mushroom"]):
        table = pd.DataFrame({name: from_forest(*split(name)) for name in names}).T
        means = table.mean()
        means.iloc[:2] = np.exp(np.log(table.iloc[:, :2]).mean())
        show(pd.concat([table, means.to_frame("mean").T]))


def sites() -> None:
    large = {name: data for name in SUITE if len((data := split(name))[0]) >= 2700}
    deals = [
        pd.DataFrame({name: from_sites(data, deal) for name, data in large.items()}).T
        for deal in range(DEALS)
    ]
    table = sum(deals[1:], deals[0]) / DEALS
    for title, part in (("all deals", table.copy()), ("first deal", deals[0])):
        table.loc[f"ratio to a typical site, {title}"] = part.mean() / part["typical site"].mean()
    show(table)


def study() -> None:
    real = [pd.DataFrame(compare_methods(split(name))).T for name in SUITE]
    table = sum(real[1:], real[0]) / len(real)
    wins = (part["error"] < part["error"]["CART"] for part in real)
    show(table.assign(**{"share of sets that beat CART": np.mean([*wins], axis=0)}))
    show(pd.DataFrame(compare_methods(waveform_data())).T)


def mixture() -> None:
    data, records = waveform_data(), []
    for X, y, bagged in resamples(data):
        for wanted in (3, "bic"):
            fitted = MallowsMixture(wanted).fit(bagged, X)
            errors = [error(tree, data[1], data[3]) for tree in fitted.trees_]
            shares = [tree.predict_proba(data[1]) for tree in fitted.trees_]
            blend = np.average(shares, axis=0, weights=fitted.weights_).argmax(axis=1)
            groups = (
                ConsensusTree().fit(bagged, X, tree_weight=w) for w in fitted.responsibilities_.T
            )
            records.append(
                {
                    "n_components": str(wanted),
                    "components": len(errors),
                    "leaves": np.mean([tree.n_leaves for tree in fitted.trees_]),
                    "heaviest centre": errors[0],
                    "mean centre": np.mean(errors),
                    "centres blended": np.mean(blend != data[3]),
                    "mean MMD of a component": np.mean(
                        [error(g, data[1], data[3]) for g in groups]
                    ),
                    "CART": error(small_tree().fit(X, y), data[1], data[3]),
                }
            )
    show(pd.DataFrame(records).groupby("n_components").mean())


if __name__ == "__main__":
    parts: dict[str, Callable[[], None]] = {f.__name__: f for f in (forest, sites, study, mixture)}
    for part in sys.argv[1:] or parts:
        parts[part]()
