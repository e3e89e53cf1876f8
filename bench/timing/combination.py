"""The combiners beside LightGBM and XGBoost stackers, at their defaults."""

import time
from typing import Any

import lightgbm
import numpy as np
import xgboost
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from combitree import BoostedCombination, CombinationTree, LocalStackingClassifier
from timing.measure import cell, duration, header, row, seconds, versus, wanted
from timing.shapes import Shape, problem

SHAPES = [
    Shape(),
    *(Shape(rows=n) for n in (300, 3000, 300_000, 10_000_000)),
    *(Shape(features=n) for n in (5, 1000)),
    *(Shape(models=n) for n in (2, 16, 64)),
    *(Shape(classes=n) for n in (10, 100)),
    *(Shape(table=name) for name in ("pandas", "polars")),
    Shape(threads=1),
]
MOST_TEST_ROWS = 1_000_000


class Deadline(xgboost.callback.TrainingCallback):
    def __init__(self, allowed: float) -> None:
        self.end = time.perf_counter() + allowed

    def after_iteration(self, *_: Any) -> bool:
        return time.perf_counter() > self.end

    def for_lightgbm(self, state: Any) -> None:
        if self.after_iteration():
            raise lightgbm.EarlyStopException(state.iteration, [])


def run(only: str) -> None:
    header(
        *("Shape", "Brier tree", "Logit tree", "Default tree", "Boosted", "Predict", "Weights"),
        *("One row", "Loss"),
    )
    for shape in SHAPES:
        if wanted(only, str(shape)):
            row([str(shape), *time_shape(shape)])
    if not wanted(only, str(Shape())):
        return
    data = problem(Shape())
    fit = data.X, data.y, data.probas
    exact, cart = CombinationTree.arpacc(), DecisionTreeClassifier(max_leaf_nodes=50)
    print()
    header("Call", "Beside scikit-learn's CART of 50 leaves")
    row(["Exact fit", versus(lambda: exact.fit(*fit), lambda: cart.fit(*fit[:2]))])
    paths = exact.cost_complexity_pruning_path, cart.cost_complexity_pruning_path
    row(["Pruning path", versus(lambda: paths[0](*fit), lambda: paths[1](*fit[:2]))])
    row(["apply", versus(lambda: exact.apply(data.X), lambda: cart.apply(data.X))])


def time_shape(shape: Shape) -> list[str]:
    data, jobs = problem(shape), {"n_jobs": shape.threads}
    new = problem(Shape(**vars(shape) | {"rows": min(shape.rows, MOST_TEST_ROWS)}), seed=1)
    stacked, stacked_new, one = data.stacked(), new.stacked(), new.first_row()

    def fit_time(model: Any) -> float:
        return seconds(lambda: model.fit(data.X, data.y, data.probas))

    one_tree = lightgbm.LGBMClassifier(n_estimators=1, num_leaves=50, verbose=-1, **jobs)
    one_round = seconds(lambda: one_tree.fit(stacked, data.y))
    fixed = {"max_leaves": 50, "shrinkage": 100, "ccp_alpha": 0, **jobs}
    cells = [cell(fit_time(CombinationTree(p, **fixed)), one_round) for p in ("brier", "logit")]

    light = lightgbm.LGBMClassifier(verbose=-1, **jobs)
    extreme = xgboost.XGBClassifier(enable_categorical=True, **jobs)
    boosted = BoostedCombination(**jobs)
    ours = fit_time(CombinationTree(**jobs)), fit_time(boosted)
    # A slow peer is stopped once it is clearly beaten. Its ratios are then upper bounds.
    allowed = max(30, 2.5 * max(ours))
    best = min(
        seconds(lambda: light.fit(stacked, data.y, callbacks=[Deadline(allowed).for_lightgbm])),
        seconds(lambda: extreme.set_params(callbacks=[Deadline(allowed)]).fit(stacked, data.y)),
    )
    stopped = best > allowed
    cells += [cell(each, best, stopped) for each in ours]

    def peer_time(rows: Any) -> float:
        return min(seconds(lambda peer=peer: peer.predict_proba(rows)) for peer in (light, extreme))

    predict = peer_time(stacked_new)
    peer_loss = min(log_loss(new.y, peer.predict_proba(stacked_new)) for peer in (light, extreme))
    return [
        *cells,
        cell(seconds(lambda: boosted.predict_proba(new.X, new.probas)), predict, stopped),
        cell(seconds(lambda: boosted.weights(new.X)), predict, stopped),
        cell(
            seconds(lambda: boosted.predict_proba(one.X, one.probas)),
            peer_time(stacked_new[:1]),
            stopped,
        ),
        ""
        if stopped
        else f"{log_loss(new.y, boosted.predict_proba(new.X, new.probas)) / peer_loss:.3f}",
    ]


def run_stacking(only: str) -> None:
    """What LocalStackingClassifier adds to its base models' own fits and predictions."""
    quick = [LogisticRegression(), GaussianNB(), DecisionTreeClassifier(max_leaf_nodes=32)]
    usual = [quick[0], RandomForestClassifier(30, n_jobs=-1), HistGradientBoostingClassifier()]
    header("Base models", "Rows", "Their fits", "Added")
    for name, models in ("logistic, Bayes, CART", quick), ("logistic, forest, boosting", usual):
        for rows in 300, 3000, 30_000:
            if wanted(only, f"{name}, {rows:,} rows"):
                data = problem(Shape(rows=rows))
                row([name, f"{rows:,}", *stacking_cells(models, data.X, data.y)])


def stacking_cells(models: list[Any], X: np.ndarray, y: np.ndarray) -> list[str]:
    def alone() -> None:
        for model in models:
            cross_val_predict(model, X, y, method="predict_proba")
            clone(model).fit(X, y)

    stack = LocalStackingClassifier([(str(i), model) for i, model in enumerate(models)])
    base, whole = seconds(alone, 4), seconds(lambda: stack.fit(X, y), 4)
    return [duration(base), f"{whole / base - 1:z.0%}"]
