"""Any fitted model's answers, as an array of class shares or of values."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.consensus.tuning import LABELLED_ROWS, STRAY_LABELS
from combitree.data.labels import LabelIndex
from combitree.data.subsets import count_rows, take_rows
from combitree.data.targets import encode_labels

_MOST_BARE_LABELS = 20  # A model that lists no classes, and gives more integers, is counting.


class Answerer:
    """Made on the rows of X, for which it keeps the answers.

    classes: the labels, or None for numbers. values: (rows, width). labels: their indicators.
    has_own_labels: costs or a threshold move its labels off the largest share.
    """

    def __init__(self, model: Any, X: Any) -> None:
        self._name = type(model).__name__
        # XGBoost's own Booster takes a table only through inplace_predict.
        self._predict = getattr(model, "inplace_predict", None) or getattr(model, "predict", model)
        self._proba = getattr(model, "predict_proba", None)
        first = self._call(self._proba or self._predict, X)
        self._gives_labels = self._proba is not None and hasattr(model, "predict")
        self.classes: Any = getattr(model, "classes_", None)
        if self.classes is not None:
            self.classes = np.array(self.classes)
        if first.ndim == 2 or self._proba is not None:
            self._proba = self._proba or self._predict
            first = self._shares(first)
            if self.classes is None:
                self.classes, self._gives_labels = np.arange(first.shape[1]), False
            if self.classes.shape != first.shape[1:]:
                raise self._several_outputs(first)
        elif self.classes is None and first.dtype.kind != "f" and not _is_regressor(model):
            found = encode_labels(first, name="the model's answer")[0]
            if first.dtype.kind not in "iu" or len(found) <= _MOST_BARE_LABELS:
                self.classes = found
        self.values = first if self._proba else self._coded(first)
        if not np.isfinite(self.values).all():
            row = np.isfinite(self.values).all(axis=1).argmin()
            raise ValueError(f"the {self._name} gives no finite answer for row {row} of X; drop it")
        self.labels = self._largest(self.values)
        self.has_own_labels = self._gives_labels and self._departs(X)
        if self.has_own_labels:
            self.labels = self.answer(X, True)

    def answer(self, X: Any, by_labels: bool) -> NDArray[np.float64]:
        if self._proba is None or (by_labels and self.has_own_labels):
            return self._coded(self._call(self._predict, X))
        shares = self._shares(self._call(self._proba, X))
        return self._largest(shares) if by_labels else shares

    def _departs(self, X: Any) -> bool:
        """Ties and rounding move a few labels off the largest share of any model."""
        rows = np.linspace(0, len(self.values) - 1, min(len(self.values), LABELLED_ROWS), dtype=int)
        labels = self._coded(self._call(self._predict, take_rows(X, rows)))
        return bool(
            np.mean(labels.argmax(axis=1) != self.values[rows].argmax(axis=1)) > STRAY_LABELS
        )

    def _call(self, method: Any, X: Any) -> NDArray[Any]:
        given = method(X)
        if isinstance(given, list) and given and np.ndim(given[0]) == 2:
            raise self._several_outputs(np.empty((0, len(given))))
        found = np.asarray(given)
        if found.ndim not in (1, 2) or len(found) != count_rows(X):
            raise ValueError(
                f"the {self._name} must give one answer for each of {count_rows(X)} rows, but gave "
                f"shape {found.shape}"
            )
        return found[:, 0] if found.shape[1:] == (1,) else found

    def _shares(self, found: NDArray[Any]) -> NDArray[np.float64]:
        shares = found.astype(np.float64)
        if shares.ndim == 1:
            one_class = self.classes is not None and len(self.classes) == 1
            return shares[:, None] if one_class else np.c_[1 - shares, shares]
        totals = shares.sum(axis=1, keepdims=True)
        if (shares < -1e-6).any() or (np.abs(totals - 1) > 1e-3).any():
            raise self._several_outputs(found)
        return np.asarray(shares / totals)

    def _coded(self, found: NDArray[Any]) -> NDArray[np.float64]:
        if found.ndim > 1:
            raise self._several_outputs(found)
        if self.classes is None:
            return found.astype(np.float64)[:, None]
        labels, codes = encode_labels(found, name="the model's answer")
        places = map(LabelIndex(self.classes, "the model's answer").find, labels.tolist())
        # A label never given on X has no column, and counts as no answer.
        rows = [
            np.full(len(self.classes), np.nan) if p is None else np.arange(len(self.classes)) == p
            for p in places
        ]
        return np.array(rows, np.float64)[codes]

    def _largest(self, shares: NDArray[np.float64]) -> NDArray[np.float64]:
        return (shares.argmax(axis=1)[:, None] == np.arange(shares.shape[1])).astype(np.float64)

    def _several_outputs(self, found: NDArray[Any]) -> ValueError:
        return ValueError(
            f"the {self._name} gives {found.shape[1]} outputs a row that are not the probabilities "
            "of its classes, but a tree predicts one thing. Pass a function of X that returns one"
        )


def _is_regressor(model: Any) -> bool:
    tags = getattr(model, "__sklearn_tags__", None)
    return tags is not None and tags().estimator_type == "regressor"
