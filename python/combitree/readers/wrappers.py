"""The searches and pipelines that a scikit-learn model may sit in."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from combitree.data.schema import Schema

_THRESHOLDED = (FixedThresholdClassifier, TunedThresholdClassifierCV)


@dataclass(frozen=True, eq=False)
class Steps:
    """A Pipeline's earlier steps, as a function of X."""

    transformers: tuple[Any, ...]

    def __call__(self, X: Any) -> Any:
        for transformer in self.transformers:
            X = transformer.transform(X)
        return X

    def require_names_in(self, names: tuple[str, ...]) -> None:
        first = self.transformers[0]
        width = getattr(first, "n_features_in_", len(names))
        if len(names) != width or tuple(getattr(first, "feature_names_in_", names)) != names:
            raise ValueError(
                f"feature_names must be the {width} columns that the Pipeline was fitted on, in "
                "that order, or be left out"
            )

    def names_out(self, names: Any) -> Any:
        """The names of the columns that come out, or None if a step does not tell."""
        for transformer in self.transformers:
            try:
                names = transformer.get_feature_names_out(names)
            except AttributeError:
                return None
        return names


def unwrap(model: Any) -> tuple[Any, Steps | None, Any]:
    """The estimator that finally predicts; what X goes through on the way to it; and the
    classifier around it that chooses labels by a threshold, or None."""
    decision = None
    transformers: list[Any] = []
    while True:
        if isinstance(model, FrozenEstimator):
            model = model.estimator
        elif isinstance(model, Pipeline) and model.steps:
            *earlier, model = (step for _, step in model.steps)
            transformers += filter(_acts_in_predict, earlier)
        elif isinstance(model, _THRESHOLDED) and (inner := _thresholded_model(model)) is not None:
            model, decision = inner, model
        elif hasattr(model, "best_estimator_"):
            model = model.best_estimator_
        elif hasattr(model, "refit") and hasattr(model, "estimator"):
            raise ValueError(
                f"source is a {type(model).__name__} with no best_estimator_; fit it first, with "
                "refit=True"
            )
        else:
            # A copy, because fitting a Pipeline again changes its steps in place.
            return model, Steps(deepcopy(tuple(transformers))) if transformers else None, decision


def threshold_of(decision: Any) -> tuple[int, float]:
    """The position of the class that is chosen from some probability up, and that probability."""
    threshold: Any = getattr(decision, "best_threshold_", getattr(decision, "threshold", None))
    label = getattr(decision, "pos_label", None)
    if hasattr(decision, "best_threshold_"):  # Its scorer alone knows which class it favours.
        label = getattr(decision.scoring, "_kwargs", {}).get("pos_label")
    positive = 1 if label is None else list(decision.classes_).index(label)
    return positive, 0.5 if threshold == "auto" else float(threshold)


def _thresholded_model(decision: Any) -> Any:
    """A fixed threshold may be put around a fitted model without a fit of its own."""
    is_fixed = isinstance(decision, FixedThresholdClassifier)
    return getattr(decision, "estimator_", decision.estimator if is_fixed else None)


def schema_of(model: Any, steps: Steps | None, feature_names: tuple[str, ...] | None) -> Schema:
    """The columns that `model` itself is given. `feature_names` are those that enter `steps`."""
    names = getattr(model, "feature_names_in_", None)
    if steps is not None and feature_names is not None:
        steps.require_names_in(feature_names)
    if names is None and steps is not None:
        names = steps.names_out(feature_names)
    if names is None or not len(names) == len(set(names)) == model.n_features_in_:
        return Schema.unnamed(model.n_features_in_)
    return Schema(tuple(map(str, names)), {})


def _acts_in_predict(step: Any) -> bool:
    """imbalanced-learn's samplers act only in fit."""
    return not (step is None or isinstance(step, str) or hasattr(step, "fit_resample"))
