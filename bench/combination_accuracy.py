"""Test loss of the classifying combiners and their peers, as ratios to greedy selection's.

    python bench/combination_accuracy.py [fresh] [tuned]

The defaults were chosen on the `tuned` data sets, and on none of the `fresh` ones. Base predictions
and the peers' answers are cached under build/, so only the first run is slow.
"""

import sys
import warnings
from functools import partial
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier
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
from consensus_data import fresh, tuned
from ratios import cached, report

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
SUITES = {"fresh": fresh, "tuned": tuned}
MOST_FRESH_ROWS = 5000  # For training, and again for testing.


def ours(combiner: Any, case: peers.Case) -> np.ndarray:
    combiner.set_params(n_jobs=1).fit(case.X, case.y, case.probas)
    return combiner.predict_proba(case.X_test, case.probas_test)


COMBINERS = {
    "Greedy selection": peers.greedy_selection,
    "DESlib META-DES": cached(peers.deslib_meta_des),
    "Logistic stacking": cached(peers.logistic_stacking),
    "Blend of log-probabilities": cached(peers.log_blend),
    "LightGBM stacker": cached(peers.lightgbm_stacking),
    "LightGBM from that blend": cached(peers.lightgbm_from_log_blend),
    "ARPACC as written": partial(ours, CombinationTree.arpacc()),
    "Global blend": partial(ours, CombinationTree(max_leaves=1)),
    "Tree": partial(ours, CombinationTree()),
    "Boosted": partial(ours, BoostedCombination()),
}


@cached
def predictions(
    model: Any, X: np.ndarray, y: np.ndarray, X_test: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    held_out = cross_val_predict(model, X, y, cv=peers.FOLDS, method="predict_proba")
    return held_out, clone(model).fit(X, y).predict_proba(X_test)


def main(suite: str) -> None:
    brier, log = {}, {}
    for name, data in SUITES[suite]():
        X, X_test, y, y_test = (a[:MOST_FRESH_ROWS] if suite == "fresh" else a for a in data)
        truth = np.eye(y.max() + 1, dtype=bool)[y_test]
        for pool, models in POOLS.items():
            held_out, test = zip(*(predictions(m, X, y, X_test) for m in models), strict=True)
            case = peers.Case(X, y, np.stack(held_out, axis=1), X_test, np.stack(test, axis=1))
            answers = [(label, combine(case)) for label, combine in COMBINERS.items()]
            brier[pool, name] = {k: np.sum((p - truth) ** 2) / len(p) for k, p in answers}
            log[pool, name] = {k: -np.log(p[truth].clip(1e-15)).mean() for k, p in answers}
    report(f"{suite}: Brier score", brier, "Greedy selection")
    report(f"{suite}: log loss", log, "Greedy selection")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for suite in sys.argv[1:] or SUITES:
        main(suite)
