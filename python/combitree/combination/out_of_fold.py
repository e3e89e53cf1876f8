"""Running the base fits through joblib."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.parallel import Parallel, delayed

from combitree.combination.base_models import BaseModel, fit_model
from combitree.combination.progress import progress_bar
from combitree.combination.stacking_folds import StackingFolds
from combitree.data.subsets import take_rows


@dataclass(frozen=True)
class Labelled:
    X: Any
    y: NDArray[Any]
    weights: NDArray[np.float64] | None
    classes: NDArray[Any]


def fit_base_models(
    estimators: list[tuple[str, Any]],
    data: Labelled,
    folds: StackingFolds,
    n_jobs: int | None,
    verbose: bool,
) -> tuple[dict[str, BaseModel], dict[str, NDArray[np.float64]]]:
    """Return the models fitted on all rows, and their mean held-out probabilities for each row."""
    # The full fits are the longest, so they start first.
    jobs: list[tuple[tuple[str, Any], Any]] = [(pair, None) for pair in estimators]
    jobs += [(pair, split) for pair in estimators for split in folds.splits]
    # As separate arguments, so that joblib shares a large X between jobs and Dask sends it once.
    calls = (
        delayed(_run)(*pair, split, data.X, data.y, data.weights, data.classes)
        for pair, split in jobs
    )
    models = {}
    sums = {name: np.zeros((len(data.y), len(data.classes))) for name, _ in estimators}
    with progress_bar(verbose, "base models", "fits", len(jobs)) as report:
        for done, result in enumerate(Parallel(n_jobs, return_as="generator")(calls)):
            (name, _), split = jobs[done]
            if split is None:
                models[name] = result
            else:
                sums[name][split[1]] += result
            if report:
                report(done + 1)
    times = np.maximum(folds.times_held_out, 1)[:, None]
    return models, {name: np.divide(total, times, out=total) for name, total in sums.items()}


def _run(
    name: str, estimator: Any, split: Any, X: Any, y: NDArray[Any], weights: Any, classes: Any
) -> Any:
    if split is None:
        return fit_model(name, estimator, X, y, weights, classes)
    train, test = split
    weights = None if weights is None else weights[train]
    model = fit_model(name, estimator, take_rows(X, train), y[train], weights, classes)
    return model.probabilities(take_rows(X, test), classes)
