"""Fitting one of the user's estimators, and lining its probabilities up with the classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from combitree.data.labels import LabelIndex


@dataclass(frozen=True)
class BaseModel:
    """A fitted estimator, and the label that each of its output columns stands for. A regressor
    has no labels."""

    name: str
    estimator: Any
    labels: list[Any]

    def answers(self, X: Any, classes: NDArray[Any] | None) -> NDArray[np.float64]:
        """As a combiner takes them. `classes` is None for a regressor."""
        if classes is not None:
            return self._probabilities(X, classes)
        own = np.asarray(self.estimator.predict(X), dtype=np.float64)
        return own[:, 0] if own.shape[1:] == (1,) else own

    def _probabilities(self, X: Any, classes: NDArray[Any]) -> NDArray[np.float64]:
        """Shape (rows, classes), with zeros for the classes that it never saw."""
        if hasattr(self.estimator, "predict_proba"):
            own = np.asarray(self.estimator.predict_proba(X), dtype=np.float64)
        else:
            # Read as log-odds. Logit pooling learns their scale.
            scores = np.asarray(self.estimator.decision_function(X), dtype=np.float64)
            own = softmax(
                np.c_[np.zeros(len(scores)), scores] if scores.ndim == 1 else scores, axis=1
            )
        if own.ndim != 2 or own.shape[1] != len(self.labels):
            raise ValueError(
                f"model {self.name!r} has {len(self.labels)} classes, but answers with shape "
                f"{own.shape}; wrap it in CalibratedClassifierCV"
            )
        known = classes.tolist()
        if self.labels == known:
            return own
        place = {label: column for column, label in enumerate(known)}
        aligned = np.zeros((len(own), len(known)))
        aligned[:, [place[label] for label in self.labels]] = own
        return aligned


def check_classifier(name: str, estimator: Any) -> None:
    if not hasattr(estimator, "predict_proba") and not hasattr(estimator, "decision_function"):
        raise ValueError(
            f"model {name!r} has neither predict_proba nor decision_function; use a classifier "
            "that has one, such as VotingClassifier(voting='soft') in place of a hard vote. For "
            "regressors, use LocalStackingRegressor"
        )
    if any(v == "ovo" for v in _parameters(estimator, "decision_function_shape").values()) and (
        not hasattr(estimator, "predict_proba")
    ):
        raise ValueError(
            f"model {name!r} scores pairs of classes; use decision_function_shape='ovr'"
        )


def adopt(name: str, estimator: Any, classes: NDArray[Any]) -> BaseModel:
    """Take an estimator that is fitted already. `classes` are those of y."""
    if not hasattr(estimator, "classes_"):
        raise ValueError(
            f"model {name!r} has no classes_, so it is not a fitted classifier; fit it first, or "
            "let cv be a number of folds"
        )
    labels, known = np.asarray(estimator.classes_).tolist(), classes.tolist()
    places = list(map(LabelIndex(known, f"model {name!r}").find, labels))
    respelt = [a if at is None else known[at] for a, at in zip(labels, places, strict=True)]
    if set(known) <= set(respelt) or None not in places:
        labels = respelt
    elif labels == list(range(len(known))) and isinstance(known[0], str):
        labels = known  # It was fitted on the labels' positions, as XGBoost must be.
    shifted = labels == list(range(len(known))) != known
    if shifted or not set(labels) & set(known):
        raise ValueError(
            f"model {name!r} was fitted on the classes {labels}, but y has {known}; give y the "
            "same labels"
        )
    return BaseModel(name, estimator, labels)


def fit_model(
    name: str, estimator: Any, X: Any, y: NDArray[Any], extra: dict[str, Any], classes: Any
) -> BaseModel:
    """Fit a clone, with `extra` keywords. `classes` is None for a regressor."""
    if classes is not None:
        return _fit_classifier(name, estimator, X, y, extra, classes)
    model = clone(estimator)
    try:
        model.fit(X, y, **extra)
    except Exception as refusal:
        refusal.add_note(f"Raised while fitting model {name!r}.")
        raise
    return BaseModel(name, model, [])


def _fit_classifier(
    name: str, estimator: Any, X: Any, y: NDArray[Any], extra: dict[str, Any], classes: NDArray[Any]
) -> BaseModel:
    """On the user's own labels or, if it refuses them, on 0, 1, 2, ..."""
    seen, positions = np.unique(y, return_inverse=True)
    if len(seen) == 1:  # Many estimators refuse this, and there is only one answer.
        return BaseModel(name, DummyClassifier().fit(positions, positions), seen.tolist())
    unseen = set(classes.tolist()) - set(seen.tolist())
    class_weights = {
        key: value
        for key, value in _parameters(estimator, "class_weight").items()
        if isinstance(value, dict)
    }
    trimmed = {
        key: {label: weight for label, weight in value.items() if label not in unseen}
        for key, value in class_weights.items()
        if unseen
    }

    def fitted(labels: NDArray[Any]) -> Any:
        model = clone(estimator).set_params(**trimmed) if trimmed else clone(estimator)
        model.fit(X, labels, **extra)
        return model

    try:
        model = fitted(y)
    except Exception as refusal:  # The type varies by library and by version.
        refusal.add_note(f"Raised while fitting model {name!r}.")
        renumbered = seen.dtype.kind not in "iu" or not np.array_equal(seen, np.arange(len(seen)))
        # Renumbering would move a weight that names a real label onto another class.
        named = any(label in each for each in class_weights.values() for label in classes.tolist())
        if named or not renumbered:
            raise
        try:
            model = fitted(positions)
        except Exception as second:
            if str(second) != str(refusal):
                refusal.add_note(f"With the labels as 0, 1, 2, ... it raised: {second}")
            raise refusal from None
        order = np.asarray(getattr(model, "classes_", np.arange(len(seen))), dtype=np.intp)
        return BaseModel(name, model, seen[order].tolist())
    return (
        adopt(name, model, seen)
        if hasattr(model, "classes_")
        else BaseModel(name, model, seen.tolist())
    )


def _parameters(estimator: Any, name: str) -> dict[str, Any]:
    """Every parameter of that name, at any depth."""
    everything = estimator.get_params() if hasattr(estimator, "get_params") else {}
    return {key: value for key, value in everything.items() if key.split("__")[-1] == name}
