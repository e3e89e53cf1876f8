"""What all combiners share.

A public class has two parents below this one: its task (classifier.py, regressor.py), which reads
the target and predicts, and its learner (tree.py, boosted.py), which fits.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError

from combitree import _core
from combitree.combination.checks import check_combiner
from combitree.combination.migration import migrate
from combitree.combination.outputs import Outputs
from combitree.combination.predictions import Predictions, read_predictions
from combitree.combination.training import Arguments, Training, prior_weights, read_training
from combitree.data.alignment import index_of
from combitree.data.options import check_choice, check_integer, check_number, thread_count
from combitree.data.schema import Schema
from combitree.model import Model
from combitree.tree.numbers import fitted_schema


class Combiner(Model):
    min_samples_leaf: int
    shrinkage: float | str
    fit_intercept: bool
    prior: Any
    cv: Any
    n_jobs: int | None
    random_state: Any
    verbose: bool

    blend_: _core.Blend
    schema_: Schema
    model_names_: list[str]
    model_columns_: list[list[str] | None]
    input_spreads_: NDArray[np.float64] | None
    feature_importances_: NDArray[np.float64]
    cv_results_: dict[str, Any] | None

    @property
    def n_features_in_(self) -> int:
        return len(self.schema_.names)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        if not self.schema_.named:
            raise AttributeError("X had no column names")
        return np.array(self.schema_.names, dtype=object)

    def export_text(self) -> str:
        raise NotImplementedError

    # The task's part.

    def _read_target(self, given: Arguments, rows: int) -> tuple[NDArray[Any], Outputs]:
        raise NotImplementedError

    def _loss_options(self, outputs: Outputs) -> dict[str, Any]:
        """The core's loss and its settings, checked."""
        raise NotImplementedError

    def _outputs(self) -> Outputs:
        """Those of the fitted model."""
        raise NotImplementedError

    # The learner's part.

    def _learner_options(self) -> dict[str, Any]:
        """The core's options that are the learner's own, checked."""
        raise NotImplementedError

    def _learn(
        self, training: Training, options: dict[str, Any]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the core's result, and the fitted attributes that are the learner's own."""
        raise NotImplementedError

    # The rest.

    def _options(self, outputs: Outputs) -> dict[str, Any]:
        check_choice("fit_intercept", self.fit_intercept, (True, False))
        thread_count(self.n_jobs)
        auto = isinstance(self.shrinkage, str) and self.shrinkage == "auto"
        return {
            "min_leaf": check_integer("min_samples_leaf", self.min_samples_leaf, 1),
            "shrinkage": None
            if auto
            else check_number("shrinkage", self.shrinkage, also='"auto"', most=1e15),
            "fit_intercept": bool(self.fit_intercept),
            **self._loss_options(outputs),
            **self._learner_options(),
        }

    def _check_settings(self) -> None:
        self._options(Outputs(range(2)))

    def _fit(self, given: Arguments) -> Self:
        self._check_settings()
        training, outputs = read_training(given, self._read_target, self.min_samples_leaf)
        names = training.predictions.names
        options = self._options(outputs) | {"prior": prior_weights(self.prior, names)}
        result, fitted = self._learn(training, options)
        gains, blend = result["gains"], result["blend"]
        schema = fitted_schema(training.schema, blend.regions, training.table, self.n_jobs)
        fitted |= {"classes_": outputs.labels} if outputs.classifies else {}
        # All at once, so that an error or Ctrl-C leaves an earlier fit whole.
        self.__dict__.update(
            fitted,
            blend_=blend,
            schema_=schema.keeping(blend.features),
            model_names_=names,
            model_columns_=training.predictions.columns,
            input_spreads_=result["spreads"],
            feature_importances_=gains / gains.sum() if gains.any() else gains,
        )
        return self

    def _answers(self, X: Any, predictions: Any) -> NDArray[np.float64]:
        """Shape (rows, width)."""
        table = self._table(X)
        return self.blend_.predict(
            table, self._read(predictions, X, table), thread_count(self.n_jobs)
        )

    def _weights(self, X: Any, predictions: Any = None) -> NDArray[np.float64]:
        """Shape (rows, models, outputs). Two classes are one output."""
        table = self._table(X)
        read = None if predictions is None else self._read(predictions, X, table)
        return self.blend_.weights(table, read, thread_count(self.n_jobs))

    def _intercepts(self, X: Any, predictions: Any = None) -> NDArray[np.float64]:
        """Shape (rows, outputs), as stored."""
        table = self._table(X)
        read = None if predictions is None else self._read(predictions, X, table)
        return self.blend_.intercepts(table, read, thread_count(self.n_jobs))

    def _read(self, predictions: Any, X: Any, table: _core.Table) -> Predictions:
        return read_predictions(
            predictions,
            table.rows,
            self._outputs(),
            index_of(X),
            self.model_names_,
            self.model_columns_,
        )

    def _migrate(self) -> None:
        migrate(self)

    def _check_restored(self) -> None:
        check_combiner(self)

    def _require_fitted(self) -> None:
        if not hasattr(self, "blend_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first")

    def _table(self, X: Any) -> _core.Table:
        self._require_fitted()
        return self.schema_.table(X, self.blend_.features)


def held_out_scores(
    training: Training, result: dict[str, Any], blend: float, name: str, own: float
) -> dict[str, Any]:
    """cv_results_, given the held-out losses of the global blend and of the chosen model."""
    return {
        "name": [*training.predictions.names, "global blend", name],
        "loss": np.array([*result["model_losses"], blend, own]),
    }
