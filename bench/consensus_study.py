"""The paper's study: the accuracy and stability of each kind of consensus, and of mixtures.

python bench/consensus_study.py [study] [mixture]
"""

import sys
from collections.abc import Callable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.ensemble import BaggingClassifier
from sklearn.tree import DecisionTreeClassifier

from combitree import ConsensusTree, MallowsMixture, tree_distances
from datasets import SUITE, split
from waveform import waveform

Array = NDArray[Any]
Data = tuple[Array, Array, Array, Array]  # X, test X, y, test y
Record = dict[str, float]

STUDY_ROWS, STUDY_TREES, RESAMPLES = 300, 100, 10


def error(model: Any, X: Array, y: Array) -> float:
    return float(np.mean(model.predict(X) != y))


def small_tree() -> DecisionTreeClassifier:
    return DecisionTreeClassifier(max_leaf_nodes=8, min_samples_leaf=5, random_state=0)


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


def study() -> None:
    real = [pd.DataFrame(compare_methods(split(name))).T for name in SUITE]
    table = sum(real[1:], real[0]) / len(real)
    wins = (part["error"] < part["error"]["CART"] for part in real)
    show(table.assign(**{"share of sets that beat CART": np.mean([*wins], axis=0)}))
    show(pd.DataFrame(compare_methods(waveform_data())).T)


def mixture() -> None:
    data, records = waveform_data(), []
    X_test, y_test = data[1], data[3]
    for X, y, bagged in resamples(data):
        standard = error(small_tree().fit(X, y), X_test, y_test)
        for wanted in (3, "bic"):
            fitted = MallowsMixture(wanted).fit(bagged, X)
            errors = np.array([error(tree, X_test, y_test) for tree in fitted.trees_])
            shares = [tree.predict_proba(X_test) for tree in fitted.trees_]
            blend = np.average(shares, axis=0, weights=fitted.weights_).argmax(axis=1)
            records.append(
                {
                    "n_components": str(wanted),
                    "components": len(errors),
                    "mean centre": np.mean([error(c, X_test, y_test) for c in fitted.centers_]),
                    "mean full tree": errors.mean(),
                    "full trees blended": np.mean(blend != y_test),
                    "CART": standard,
                    "share of full trees that beat CART": np.mean(errors < standard),
                }
            )
    show(pd.DataFrame(records).groupby("n_components").mean())


if __name__ == "__main__":
    parts: dict[str, Callable[[], None]] = {f.__name__: f for f in (study, mixture)}
    for part in sys.argv[1:] or parts:
        parts[part]()
