"""How time grows with the rows, what a second thread gives, and how many could be kept busy."""

from functools import cache, partial
from typing import Any

from sklearn.base import clone

from combitree import (
    BoostedCombination,
    BoostedCombinationRegressor,
    CombinationTree,
    CombinationTreeRegressor,
)
from timing.measure import duration, header, row, seconds, task_times, wanted
from timing.shapes import LEVELS, Problem, Shape, numeric_problem, problem

FIXED = {"max_leaves": 50, "shrinkage": 100, "ccp_alpha": 0}
MODELS = {
    "Brier tree": CombinationTree("brier", **FIXED),
    "Logit tree": CombinationTree(**FIXED),
    "Exact": CombinationTree.arpacc(),
    "Default tree": CombinationTree(),
    "Boosted": BoostedCombination(),
    "Tree, squared": CombinationTreeRegressor(),
    "Boosted, squared": BoostedCombinationRegressor(),
    "Tree, absolute": CombinationTreeRegressor("absolute_error"),
    "Boosted, absolute": BoostedCombinationRegressor("absolute_error"),
    "Tree, quantile": CombinationTreeRegressor("quantile", quantiles=LEVELS),
    "Boosted, quantile": BoostedCombinationRegressor("quantile", quantiles=LEVELS),
}
ROWS, EXACT_ROWS = 300_000, 20_000


def maker(model: Any) -> Any:
    """What makes the model's kind of problem from a shape."""
    if not hasattr(model, "loss"):
        return problem
    return numeric_problem if model.quantiles is None else quantile_problem


def quantile_problem(shape: Shape) -> Problem:
    return numeric_problem(shape, LEVELS)


def growth(small: Any, large: Any) -> list[str]:
    times = seconds(small), seconds(large)
    whole, chain = task_times(large, 1)
    ratios = times[1] / times[0], whole / times[1], whole / chain
    return [*map(duration, times), *(f"{ratio:.1f}x" for ratio in ratios)]


@cache
def sizes(make: Any, rows: int) -> list[Problem]:
    sizes.cache_clear()  # One kind of problem is held at a time.
    return [make(Shape(rows)), make(Shape(10 * rows))]


def run(only: str) -> None:
    header("Call", "Time", "10x rows", "Ratio", "Two threads", "Task time / longest chain")
    for name, unfitted in MODELS.items():
        if not wanted(only, name):
            continue
        model = clone(unfitted).set_params(n_jobs=2)
        both = sizes(maker(model), EXACT_ROWS if name == "Exact" else ROWS)
        predict = getattr(model, "predict_proba", model.predict)
        row([f"{name}: fit", *growth(*(partial(model.fit, d.X, d.y, d.probas) for d in both))])
        row([f"{name}: predict", *growth(*(partial(predict, d.X, d.probas) for d in both))])
    sizes.cache_clear()
