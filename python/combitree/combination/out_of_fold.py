"""Running the base fits through joblib."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from joblib.parallel import get_active_backend
from numpy.typing import NDArray
from sklearn.utils import get_tags
from sklearn.utils.parallel import Parallel, delayed

from combitree.combination.base_models import BaseModel, fit_model
from combitree.combination.progress import progress_bar
from combitree.combination.stacking_folds import StackingFolds
from combitree.data.subsets import take_rows


@dataclass(frozen=True)
class Labelled:
    X: Any
    y: NDArray[Any]
    classes: NDArray[Any] | None
    parameters: dict[str, dict[str, Any]]  # Each model's keywords for fit.


def takes_kernel(estimator: Any) -> bool:
    """True if X has a column for each training row."""
    return hasattr(estimator, "__sklearn_tags__") and bool(get_tags(estimator).input_tags.pairwise)


def fit_base_models(
    estimators: list[tuple[str, Any]],
    data: Labelled,
    folds: StackingFolds,
    n_jobs: int | None,
    verbose: bool,
) -> tuple[dict[str, BaseModel], dict[str, NDArray[np.float64]]]:
    """Return the models fitted on all rows, and their mean held-out answer for each row, which is
    NaN for a row that was never held out."""
    # The full fits are the longest, so they start first.
    jobs: list[tuple[tuple[str, Any], Any]] = [(pair, None) for pair in estimators]
    jobs += [(pair, split) for pair in estimators for split in folds.splits]
    # As separate arguments, so that joblib shares a large X between jobs and Dask sends it once.
    calls = (
        delayed(_run)(*pair, split, data.X, data.y, data.parameters[pair[0]], data.classes)
        for pair, split in jobs
    )
    streams = get_active_backend()[0].supports_return_generator
    models, sums = {}, dict[str, NDArray[np.float64]]()
    with progress_bar(verbose, "base models", "fits", len(jobs)) as report:
        results = Parallel(n_jobs, return_as="generator" if streams else "list")(calls)
        for done, result in enumerate(results):
            (name, _), split = jobs[done]
            if split is None:
                models[name] = result
            else:
                if name not in sums:
                    sums[name] = np.zeros((len(data.y), *result.shape[1:]))
                sums[name][split[1]] += result
            if report:
                report(done + 1)
    times = np.where(folds.times_held_out, folds.times_held_out, np.nan)
    return models, {name: np.divide(total.T, times, out=total.T).T for name, total in sums.items()}


def _run(
    name: str,
    estimator: Any,
    split: Any,
    X: Any,
    y: NDArray[Any],
    extra: dict[str, Any],
    classes: Any,
) -> Any:
    if split is None:
        return fit_model(name, estimator, X, y, extra, classes)
    train, test = split
    extra = {key: take_rows(v, train) if _has_rows(v, len(y)) else v for key, v in extra.items()}
    seen, new = take_rows(X, train), take_rows(X, test)
    if takes_kernel(estimator):
        seen, new = (
            take_rows(np.asarray(k).T if isinstance(k, list) else k.T, train).T for k in (seen, new)
        )
    return fit_model(name, estimator, seen, y[train], extra, classes).answers(new, classes)


def _has_rows(value: Any, rows: int) -> bool:
    shape = (len(value),) if isinstance(value, list | tuple) else getattr(value, "shape", ())
    return tuple(shape[:1]) == (rows,)
