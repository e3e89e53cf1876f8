"""The combiners of numbers that combitree is measured against. Each returns test predictions."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit

from combination_peers import LIGHTGBM, early_stopped

SHUFFLED = KFold(5, shuffle=True, random_state=0)
FORWARD = TimeSeriesSplit(4)


@dataclass(frozen=True)
class Rows:
    X: pd.DataFrame
    y: np.ndarray
    predictions: pd.DataFrame  # A column a model, NaN where it gave no answer.
    scale: np.ndarray  # Each row's error is divided by this.

    def __getitem__(self, mask: Any) -> "Rows":
        return Rows(*(part[np.asarray(mask)] for part in vars(self).values()))

    def complete(self) -> np.ndarray:
        """For peers that need every answer: a gap gets the mean of the row's other answers."""
        return self.predictions.T.fillna(self.predictions.mean(axis=1)).T.to_numpy()


@dataclass(frozen=True)
class Case:
    group: str
    name: str
    train: Rows
    test: Rows
    power: int = 2  # The loss is the mean of |error / scale| to this power.
    in_time_order: bool = False
    series: np.ndarray | None = None  # Of the training rows, if the test rows are other series.

    def loss(self, rows: Rows, answer: np.ndarray) -> float:
        return float(np.mean(np.abs((answer - rows.y) / rows.scale) ** self.power))


def mean(case: Case) -> np.ndarray:
    return np.nanmean(case.test.predictions, axis=1)


def median(case: Case) -> np.ndarray:
    return np.nanmedian(case.test.predictions, axis=1)


def _greedy_weights(case: Case) -> np.ndarray:
    """Caruana's selection with replacement, as in AutoGluon: the best of 40 steps."""
    answers = np.ascontiguousarray(case.train.complete().T)
    chosen, total, losses = [], 0.0, []
    for step in range(40):
        trials = [case.loss(case.train, (total + each) / (step + 1)) for each in answers]
        chosen.append(np.argmin(trials))
        losses.append(min(trials))
        total = total + answers[chosen[-1]]
    kept = chosen[: np.argmin(losses) + 1]
    return np.bincount(kept, minlength=len(answers)) / len(kept)


def greedy_selection(case: Case) -> np.ndarray:
    return case.test.complete() @ _greedy_weights(case)


def ridge_stacking(case: Case) -> np.ndarray:
    """What StackingRegressor does by default."""
    weight = case.train.scale**-2.0
    ridge = RidgeCV().fit(case.train.complete(), case.train.y, weight / weight.mean())
    return ridge.predict(case.test.complete())


def lightgbm_from_greedy(case: Case) -> np.ndarray:
    """Two early-stopped models correct the greedy blend, from X and each model's gap to it.

    In time order each is fitted again for as many rounds, so that it sees the newest rows.
    """
    weights, training = _greedy_weights(case), len(case.train.y)
    answers = np.vstack([case.train.complete(), case.test.complete()])
    scale, blend = np.append(case.train.scale, case.test.scale), answers @ weights
    table = pd.concat([case.train.X, case.test.X])
    words = [i for i, kind in enumerate(table.dtypes) if not pd.api.types.is_numeric_dtype(kind)]
    for name in table.columns[words]:
        table[name] = table[name].factorize()[0]
    columns = np.c_[table.to_numpy(float), (answers - blend[:, None]) / scale[:, None]]
    left = (case.train.y - blend[:training]) / case.train.scale
    settings = LIGHTGBM | {"objective": f"l{case.power}"}
    data = lightgbm.Dataset(columns[:training], left, categorical_feature=words, params=settings)
    folds = FORWARD if case.in_time_order else SHUFFLED if case.series is None else GroupKFold()
    correction = 0
    for fit, stop in list(folds.split(left, groups=case.series))[-2:]:
        model = early_stopped(
            settings, data.subset(fit), data.subset(stop), rounds=600, patience=20
        )
        if case.in_time_order:
            model = lightgbm.train(settings, data, model.best_iteration)
        correction += model.predict(columns[training:], num_threads=1) / 2
    return blend[training:] + correction * case.test.scale
