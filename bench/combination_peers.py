"""The combiners that combitree is measured against. Each returns test probabilities."""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import lightgbm
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import validate_data

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
LOG_FLOOR = 1e-3
# Small, slow trees: as a stacker, LightGBM overfits at its defaults.
LIGHTGBM = {
    "learning_rate": 0.06,
    "num_leaves": 12,
    "feature_fraction": 0.5,
    "lambda_l2": 5,
    "max_bin": 63,
    "num_threads": 1,
    "verbose": -1,
}


@dataclass(frozen=True)
class Case:
    X: np.ndarray
    y: np.ndarray
    probas: np.ndarray  # Out of fold, (rows, models, classes).
    X_test: np.ndarray
    probas_test: np.ndarray

    def flat(self) -> tuple[np.ndarray, np.ndarray]:
        return self.probas.reshape(len(self.X), -1), self.probas_test.reshape(len(self.X_test), -1)


def greedy_selection(case: Case) -> np.ndarray:
    """Caruana's selection with replacement, as in AutoGluon: the best of 40 steps."""
    errors = np.eye(case.probas.shape[2])[case.y][:, None] - case.probas
    gram = np.einsum("nic,njc->ij", errors, errors)
    counts, blends = np.zeros(len(gram)), []
    for _ in range(40):
        counts[np.argmin(2 * gram @ counts + gram.diagonal())] += 1
        blends.append(counts / counts.sum())
    return np.einsum("k,nkc->nc", min(blends, key=lambda w: w @ gram @ w), case.probas_test)


def logistic_stacking(case: Case) -> np.ndarray:
    """What StackingClassifier does by default."""
    train, test = case.flat()
    return LogisticRegression(max_iter=300).fit(train, case.y).predict_proba(test)


def _pooled_logs(case: Case) -> tuple[np.ndarray, np.ndarray]:
    """Training and test scores: a weighted sum of log-probabilities, plus a bias for each class.

    The weights and biases minimise the log loss, with a unit ridge towards the plain mean.
    """
    logs, logs_test = np.log(case.probas + LOG_FLOOR), np.log(case.probas_test + LOG_FLOOR)
    rows, models, classes = logs.shape
    observed = np.arange(rows), case.y

    def scores(change: np.ndarray, of: np.ndarray) -> np.ndarray:
        return (1 / models + change[:models]) @ of + change[models:]

    def objective(change: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = log_softmax(scores(change, logs), axis=1)
        excess = np.exp(fitted)
        excess[observed] -= 1
        gradient = np.append(np.tensordot(logs, excess, ([0, 2], [0, 1])), excess.sum(axis=0))
        return change @ change - fitted[observed].sum(), 2 * change + gradient

    best = minimize(objective, np.zeros(models + classes), method="L-BFGS-B", jac=True).x
    return scores(best, logs), scores(best, logs_test)


def log_blend(case: Case) -> np.ndarray:
    return softmax(_pooled_logs(case)[1], axis=1)


def _lightgbm(case: Case, start: np.ndarray | None, start_test: np.ndarray | float) -> np.ndarray:
    """The mean of two early-stopped models, on the features and the probabilities."""
    train, test = map(np.hstack, zip((case.X, case.X_test), case.flat(), strict=True))
    classes = case.probas.shape[2]
    task = {"objective": "multiclass", "num_class": classes}
    settings = LIGHTGBM | ({"objective": "binary"} if classes == 2 else task)
    total = 0
    for fold in islice(FOLDS.split(train, case.y), 2):
        fit, stop = (
            lightgbm.Dataset(train[at], case.y[at], init_score=None if start is None else start[at])
            for at in fold
        )
        model = early_stopped(settings, fit, stop, rounds=400, patience=15)
        scores = start_test + model.predict(test, raw_score=True, num_threads=1)
        total += expit(np.c_[-scores, scores]) if classes == 2 else softmax(scores, axis=1)
    return total / 2


def lightgbm_stacking(case: Case) -> np.ndarray:
    return _lightgbm(case, None, 0.0)


def lightgbm_from_log_blend(case: Case) -> np.ndarray:
    starts = _pooled_logs(case)
    if case.probas.shape[2] == 2:
        starts = [np.diff(scores).ravel() for scores in starts]
    return _lightgbm(case, *starts)


def early_stopped(
    settings: dict[str, Any], fit: Any, stop: Any, rounds: int, patience: int
) -> lightgbm.Booster:
    stopping = lightgbm.early_stopping(patience, verbose=False)
    return lightgbm.train(settings, fit, rounds, valid_sets=[stop], callbacks=[stopping])


class Stored(ClassifierMixin, BaseEstimator):
    """Answers from a table, by the row number hidden in X's last column."""

    UNIT = 1e-12  # Too small to change anyone's neighbours.

    def __init__(self, table: np.ndarray) -> None:
        self.table = table
        self.classes_ = np.arange(table.shape[1])

    def fit(self, X: Any, y: Any) -> "Stored":
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.table[(X[:, -1] / self.UNIT).round().astype(int)]

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.predict_proba(X).argmax(axis=1)


def deslib_meta_des(case: Case) -> np.ndarray:
    BaseEstimator._validate_data = validate_data  # DESlib still calls this removed method.
    from deslib.des import METADES

    scaled = StandardScaler().fit(case.X).transform(np.vstack([case.X, case.X_test]))
    train, test = np.split(np.c_[scaled, Stored.UNIT * np.arange(len(scaled))], [len(case.X)])
    tables = np.vstack([case.probas, case.probas_test])
    pool = [Stored(tables[:, model]) for model in range(tables.shape[1])]
    return METADES(pool, voting="soft", random_state=0).fit(train, case.y).predict_proba(test)
