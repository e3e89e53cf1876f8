"""Each model's loss on each row."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.combination.outputs import Outputs
from combitree.combination.predictions import read_predictions
from combitree.data.options import check_choice, check_levels
from combitree.data.targets import as_vector, encode_classes, numeric_target

Floats = NDArray[np.float64]

CLASS_LOSSES = {"log_loss": "log loss", "brier": "Brier score", "zero_one": "error rate"}
NUMBER_LOSSES = {
    "squared_error": "squared error",
    "absolute_error": "absolute error",
    "quantile": "pinball loss",
}
_SLACK = 1e-3  # Probabilities may have been rounded.


@dataclass(frozen=True)
class Scoring:
    """y: class codes or numbers. classes and quantiles are None where they do not apply."""

    loss: str
    y: NDArray[Any]
    classes: NDArray[Any] | None = None
    quantiles: Floats | None = None

    def losses(self, answers: Floats) -> Floats:
        """(rows, models), from (rows, models, outputs). NaN where a model gave no answer."""
        if self.classes is not None:
            return self._by_class(answers)[np.arange(len(self.y)), :, self.y]
        errors = self.y[:, None, None] - answers
        if self.quantiles is not None:
            errors = np.maximum(self.quantiles * errors, (self.quantiles - 1) * errors)
        with np.errstate(over="ignore"):
            found: Floats = (errors**2 if self.loss == "squared_error" else abs(errors)).mean(2)
        if np.isinf(found).any():
            raise ValueError("predictions has a number that is infinite, or whose loss is")
        return found

    def variances(self, one: Floats, other: Floats) -> Floats | None:
        """For two models' (rows, classes), the variance of each row's gap in loss if its class
        were drawn from their mean."""
        if self.classes is None:
            return None
        chances, gaps = (one + other) / 2, self._by_class(one) - self._by_class(other)
        gaps -= (chances * gaps).sum(axis=1, keepdims=True)
        found: Floats = (chances * gaps**2).sum(axis=1)
        return found

    def _by_class(self, probas: Floats) -> Floats:
        """The loss if each class, on the last axis, were the true one."""
        found: Floats
        if self.loss == "log_loss":
            found = -np.log(np.maximum(probas, np.finfo(float).eps))
        elif self.loss == "brier":  # Halved for two classes, as is usual.
            found = (probas**2).sum(axis=-1, keepdims=True) - 2 * probas + 1
            found /= 2 if probas.shape[-1] == 2 else 1
        else:
            found = 0 * probas + (np.arange(probas.shape[-1]) != probas.argmax(axis=-1)[..., None])
        return found


class _Outputs(Outputs):
    argument = "predictions"


def read_scoring(
    y: Any, predictions: Any, rows: int, loss: str, quantiles: Any, classes: Any
) -> Scoring:
    check_choice("loss", loss, ("auto", *CLASS_LOSSES, *NUMBER_LOSSES))
    y = as_vector(y, "y", rows)
    if loss == "auto" and quantiles is not None:
        loss = "quantile"
    elif loss == "auto":
        is_class = classes is not None or _are_labels(y, predictions)
        loss = "log_loss" if is_class else "squared_error"
    if (loss == "quantile") != (quantiles is not None):
        raise ValueError("quantiles and loss='quantile' go together: give the levels predicted")
    if loss in CLASS_LOSSES:
        known, codes = encode_classes(y, rows, classes)
        return Scoring(loss, codes, known)
    levels = None if quantiles is None else np.array(check_levels(quantiles))
    return Scoring(loss, numeric_target(y, rows), None, levels)


def read_answers(predictions: Any, scoring: Scoring, index: Any) -> tuple[list[str], Floats]:
    """The models' names, and their answers as (rows, models, outputs)."""
    classifies, rows = scoring.classes is not None, len(scoring.y)
    outputs = _Outputs(scoring.classes if classifies else scoring.quantiles, classifies)
    read = read_predictions(predictions, rows, outputs, index)
    if len(read.names) < 2:
        raise ValueError("predictions has one model; a comparison needs two or more")
    columns = [member.reshape(rows, -1).astype(np.float64) for member in read.members]
    answers = np.stack([np.c_[1 - c, c] if c.shape[1] < read.width else c for c in columns], axis=1)
    return read.names, _as_probabilities(answers, read.names) if classifies else answers


def _are_labels(y: NDArray[Any], predictions: Any) -> bool:
    """Numbers are labels if there are just two, or if a model gives several columns."""
    if isinstance(y[0], str | bytes | bool | np.bool_) or len(set(y.tolist())) == 2:
        return True
    if isinstance(predictions, Mapping):
        predictions = list(predictions.values())
    if isinstance(predictions, list | tuple):
        return any(np.shape(member)[1:] > (1,) for member in predictions)
    levels = getattr(getattr(predictions, "columns", None), "nlevels", 1)
    return levels > 1 or np.shape(predictions)[2:] > (1,)


def _as_probabilities(answers: NDArray[Any], names: list[str]) -> Floats:
    totals = answers.sum(axis=2, dtype=np.float64)
    wrong = (answers < -_SLACK).any(axis=2) | (abs(totals - 1) > _SLACK * 10 * answers.shape[2])
    if wrong.any():
        row, model = np.argwhere(wrong)[0]
        raise ValueError(
            f"predictions of model {names[model]!r} are not probabilities in row {row}. Calibrate "
            "scores first; or if y is a number to predict, pass loss='squared_error'"
        )
    return np.maximum(answers, 0) / totals[:, :, None]
