"""The regressors beside LightGBM and XGBoost stackers, and the stack beside scikit-learn's."""

from dataclasses import replace
from typing import Any

import lightgbm
import numpy as np
import xgboost
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor, StackingRegressor
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

from combitree import BoostedCombinationRegressor, CombinationTreeRegressor, LocalStackingRegressor
from timing.measure import cell, header, row, seconds, versus, wanted
from timing.shapes import LEVELS, Shape, numeric_problem

LOSSES = {"squared": "squared_error", "absolute": "absolute_error", "quantile": "quantile"}
SHAPES = [
    Shape(),
    *(Shape(rows=n) for n in (300, 3000, 300_000, 1_000_000)),
    Shape(features=200),
    *(Shape(models=n) for n in (16, 64)),
    *(Shape(table=name) for name in ("pandas", "polars")),
    Shape(threads=1),
]
MOST_TEST_ROWS = 300_000


def peers(loss: str, threads: int) -> list[list[Any]]:
    """Each peer's models. LightGBM needs one for each quantile level."""
    light = {"n_jobs": threads, "verbose": -1}
    extreme = {"n_jobs": threads, "enable_categorical": True}
    if loss == "quantile":
        return [
            [lightgbm.LGBMRegressor(objective=loss, alpha=level, **light) for level in LEVELS],
            [xgboost.XGBRegressor(objective="reg:quantileerror", quantile_alpha=LEVELS, **extreme)],
        ]
    return [
        [lightgbm.LGBMRegressor(objective="l2" if loss == "squared" else "l1", **light)],
        [xgboost.XGBRegressor(objective=f"reg:{loss}error", **extreme)],
    ]


def mean_loss(loss: str, y: np.ndarray, answer: np.ndarray) -> float:
    short = y[:, None] - answer.reshape(len(y), -1)
    if loss == "quantile":
        return np.mean(short * (LEVELS - (short < 0)))
    return np.mean(short**2 if loss == "squared" else np.abs(short))


def time_shape(loss: str, shape: Shape) -> list[str]:
    levels = LEVELS if loss == "quantile" else None
    data = numeric_problem(shape, levels)
    new = numeric_problem(replace(shape, rows=min(shape.rows, MOST_TEST_ROWS)), levels, seed=1)
    stacked, stacked_new, one = data.stacked(), new.stacked(), new.first_row()
    options = {"loss": LOSSES[loss], "quantiles": levels, "n_jobs": shape.threads}
    ours = CombinationTreeRegressor(**options), BoostedCombinationRegressor(**options)
    rivals = peers(loss, shape.threads)

    def answer(models: list[Any], rows: Any) -> np.ndarray:
        return np.column_stack([model.predict(rows) for model in models])

    fit = min(seconds(lambda r=r: [model.fit(stacked, data.y) for model in r]) for r in rivals)
    predict, predict_one = (
        min(seconds(lambda r=r, rows=rows: answer(r, rows), 0.2) for r in rivals)
        for rows in (stacked_new, stacked_new[:1])
    )
    best = min(mean_loss(loss, new.y, answer(r, stacked_new)) for r in rivals)
    return [
        *(cell(seconds(lambda m=m: m.fit(data.X, data.y, data.probas)), fit) for m in ours),
        *(cell(seconds(lambda m=m: m.predict(new.X, new.probas), 0.2), predict) for m in ours),
        cell(seconds(lambda: ours[1].weights(new.X), 0.2), predict),
        cell(seconds(lambda: ours[1].predict(one.X, one.probas), 0.2), predict_one),
        *(f"{mean_loss(loss, new.y, m.predict(new.X, new.probas)) / best:.3f}" for m in ours),
    ]


def run(only: str) -> None:
    header(
        *("Loss and shape", "Tree", "Boosted", "Tree's predict", "Boosted predict", "Weights"),
        *("One row", "Tree's loss", "Boosted loss"),
    )
    for loss in LOSSES:
        for shape in SHAPES:
            if wanted(only, name := f"{loss}, {shape}"):
                row([name, *time_shape(loss, shape)])


def time_stack(models: list[Any], rows: int) -> list[str]:
    data, named = numeric_problem(Shape(rows=rows)), [(str(i), m) for i, m in enumerate(models)]
    ours, peer = LocalStackingRegressor(named), StackingRegressor(named)
    return [
        versus(lambda: ours.fit(data.X, data.y), lambda: peer.fit(data.X, data.y)),
        versus(lambda: ours.predict(data.X), lambda: peer.predict(data.X)),
    ]


def run_stacking(only: str) -> None:
    """Both stacks fit the same base models, so a ratio of one is the least to expect."""
    forest = RandomForestRegressor(30, max_features=0.33, n_jobs=-1)
    pools = {
        "ridge, CART": [Ridge(), DecisionTreeRegressor(max_leaf_nodes=32)],
        "ridge, forest, boosting": [Ridge(), forest, HistGradientBoostingRegressor()],
    }
    header("Beside `StackingRegressor`", "Fit", "Predict")
    for pool, models in pools.items():
        for rows in 300, 3000, 30_000:
            if wanted(only, name := f"{pool}, {rows:,} rows"):
                row([name, *time_stack(models, rows)])
