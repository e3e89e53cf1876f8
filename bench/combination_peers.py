"""The combiners that combitree is measured against. Each returns test probabilities."""

from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import validate_data

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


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


def lightgbm_stacking(case: Case) -> np.ndarray:
    """The mean of two early-stopped models, on the features and the probabilities."""
    train, test = map(np.hstack, zip((case.X, case.X_test), case.flat(), strict=True))
    settings = {"learning_rate": 0.06, "num_leaves": 12, "colsample_bytree": 0.5, "reg_lambda": 5}
    total = 0
    for fit, stop in list(FOLDS.split(train, case.y))[:2]:
        model = lightgbm.LGBMClassifier(
            n_estimators=400, max_bin=63, n_jobs=1, verbose=-1, **settings
        )
        stopping = lightgbm.early_stopping(15, verbose=False)
        model.fit(
            train[fit], case.y[fit], eval_set=[(train[stop], case.y[stop])], callbacks=[stopping]
        )
        total += model.predict_proba(test)
    return total / 2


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
