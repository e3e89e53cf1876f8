"""A selection tree and a comparison, beside one scikit-learn tree on the same losses."""

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from combitree import SelectionTree, compare
from timing.measure import cell, header, row, seconds, versus, wanted
from timing.shapes import Problem, Shape, problem

SHAPES = [
    *(Shape(rows=rows) for rows in (200_000, 20_000, 2000)),
    Shape(rows=200_000, features=100),
    Shape(rows=200_000, models=16),
    Shape(rows=200_000, threads=1),
]


def losses_of(data: Problem) -> np.ndarray:
    return (data.probas[:, :, 1] - data.y[:, None]) ** 2


def time_shape(shape: Shape) -> list[str]:
    data, new = problem(shape), problem(shape, seed=1)
    X, losses, prices = data.X, losses_of(data), np.arange(shape.models)
    ours, cart = SelectionTree(n_jobs=shape.threads), DecisionTreeRegressor(max_leaf_nodes=16)
    thrifty = SelectionTree(costs=prices, budget=prices.mean() / 4, n_jobs=shape.threads)
    peer = seconds(lambda: cart.fit(X, losses))
    calls = (
        lambda: ours.fit(X, losses),
        lambda: thrifty.fit(X, losses),
        lambda: compare(X, data.y, data.probas),
    )
    cells = [cell(seconds(call), peer) for call in calls]
    cells.append(versus(lambda: ours.predict(X), lambda: cart.predict(X).argmin(axis=1)))
    paid = losses_of(new)[np.arange(shape.rows), cart.predict(new.X).argmin(axis=1)].mean()
    return [*cells, f"{-ours.score(new.X, losses_of(new)) / paid:.3f}"]


def run(only: str) -> None:
    header("Shape", "Fit", "Fit with a budget", "`compare`", "Predict", "Test loss/the peer's")
    for shape in SHAPES:
        if wanted(only, str(shape)):
            row([str(shape), *time_shape(shape)])
