"""Test loss of the combiners and their peers on real data, as ratios to greedy selection's.

    python bench/combination_accuracy.py [--others | DATASET ...]

Base predictions and the peers' answers are cached under build/, so only the first run is slow.
"""

import sys
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from scipy.stats import gmean
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import combination_peers as peers
from combitree import BoostedCombination, CombinationTree
from datasets import OTHERS, SUITE, split

cached = joblib.Memory(Path(__file__).parents[1] / "build" / "bench-cache", verbose=0).cache
scaled = partial(make_pipeline, StandardScaler())
CART = DecisionTreeClassifier(max_leaf_nodes=32, min_samples_leaf=5, random_state=0)
LOGISTIC, KNN = scaled(LogisticRegression(max_iter=200)), scaled(KNeighborsClassifier(15))
POOLS = {
    "pair": [CART, LOGISTIC],
    "simple": [CART, LOGISTIC, GaussianNB(), KNN],
    "strong": [
        LOGISTIC,
        KNN,
        RandomForestClassifier(60, random_state=0),
        LGBMClassifier(n_estimators=60, min_child_weight=0.1, n_jobs=1, verbose=-1),
        scaled(MLPClassifier((64,), max_iter=60, learning_rate_init=0.005, random_state=0)),
    ],
}


def ours(combiner: Any, case: peers.Case) -> np.ndarray:
    return combiner.fit(case.X, case.y, case.probas).predict_proba(case.X_test, case.probas_test)


COMBINERS = {
    "Greedy selection": peers.greedy_selection,
    "DESlib META-DES": cached(peers.deslib_meta_des),
    "Logistic stacking": cached(peers.logistic_stacking),
    "LightGBM stacker": cached(peers.lightgbm_stacking),
    "ARPACC as written": partial(ours, CombinationTree.arpacc()),
    "Brier tree": partial(ours, CombinationTree("brier")),
    "Global logit blend": partial(ours, CombinationTree(max_leaves=1)),
    "Tree, no intercepts": partial(ours, CombinationTree(fit_intercept=False)),
    "Tree": partial(ours, CombinationTree()),
    "Boosted, no intercepts": partial(ours, BoostedCombination(fit_intercept=False)),
    "Boosted": partial(ours, BoostedCombination()),
}


@cached
def predictions(model: Any, name: str) -> tuple[np.ndarray, np.ndarray]:
    X, X_test, y, _ = split(name)
    held_out = cross_val_predict(model, X, y, cv=peers.FOLDS, method="predict_proba")
    return held_out, clone(model).fit(X, y).predict_proba(X_test)


def losses(name: str) -> dict[tuple[str, str, str], dict[str, float]]:
    """{(loss, pool, data set): {combiner: value}}"""
    X, X_test, y, y_test = split(name)
    found = {}
    for pool, models in POOLS.items():
        held_out, test = zip(*(predictions(model, name) for model in models), strict=True)
        case = peers.Case(X, y, np.stack(held_out, axis=1), X_test, np.stack(test, axis=1))
        truth = np.eye(y.max() + 1, dtype=bool)[y_test]
        answers = {label: combine(case) for label, combine in COMBINERS.items()}
        found["Brier", pool, name] = {
            k: np.sum((p - truth) ** 2) / len(p) for k, p in answers.items()
        }
        found["Log loss", pool, name] = {
            k: -np.log(p[truth].clip(1e-15)).mean() for k, p in answers.items()
        }
    return found


def main(names: list[str]) -> None:
    table = pd.DataFrame({key: row for name in names for key, row in losses(name).items()}).T
    ratios = table.div(table["Greedy selection"], axis=0)
    summary = ratios.groupby(level=[0, 1]).agg(gmean).T
    for loss, worst in ratios.groupby(level=0).max().iterrows():
        summary[loss, "worst"] = worst
    summary = summary.sort_index(axis=1).set_axis(map(", ".join, sorted(summary)), axis=1)
    print(summary.to_markdown(floatfmt=".3f"), end="\n\n")
    shown = ["Greedy selection", "Logistic stacking", "LightGBM stacker", "Tree", "Boosted"]
    both = table.loc["Brier", shown].map("{:.4f} / ".format) + table.loc["Log loss", shown].map(
        "{:.4f}".format
    )
    print(both.sort_index().reset_index(names=["Pool", "Data"]).to_markdown(index=False))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(OTHERS if sys.argv[1:] == ["--others"] else sys.argv[1:] or SUITE)
