"""The combiners' task of predicting numbers and quantiles."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from combitree.combination.combiner import Combiner
from combitree.combination.outputs import Outputs
from combitree.combination.training import Arguments
from combitree.data.options import check_choice, check_levels
from combitree.data.targets import numeric_target


class Regressor(Combiner):
    loss: str
    quantiles: Any

    def fit(
        self,
        X: Any,
        y: Any,
        predictions: Any,
        sample_weight: Any = None,
        groups: Any = None,
        *,
        split_on: Any = None,
        feature_names: Any = None,
    ) -> Self:
        """Learn where to trust which model.

        X: an array, sparse matrix or data frame, shape (rows, features).
        y: real numbers.
        predictions: the models' answers for rows that they were not trained on, as a
            (rows, models) array or data frame, or a dict of (rows,) by name. With quantiles, a
            (rows, models, levels) array or a dict of (rows, levels). NaN means no answer.
        sample_weight: how much each row counts. Only the ratios matter.
        groups: rows with the same value are never parted by the validation folds.
        split_on: the names or positions of the columns to split on; by default all.
        feature_names: for the columns of an array.
        """
        return self._fit(
            Arguments(X, y, predictions, sample_weight, groups, None, split_on, feature_names)
        )

    def predict(self, X: Any, predictions: Any) -> NDArray[np.float64]:
        """Shape (rows,), or (rows, levels) with quantiles, which never cross."""
        return self._shaped(self._answers(X, predictions))

    def weights(self, X: Any, predictions: Any = None) -> NDArray[np.float64]:
        """Each model's weight at each row, shape (rows, models) or (rows, models, levels). They
        sum to one. Given `predictions`, a model that gave no answer has weight 0, and the others
        share what it had."""
        return self._shaped(self._weights(X, predictions))

    def intercepts(self, X: Any, predictions: Any = None) -> NDArray[np.float64]:
        """What each row's region adds to the weighted sum, shape (rows,) or (rows, levels).

        It is in y's units, unless `intercept_per_spread_`. Then it is a multiple of the row's
        spread: the mean gap between its forecasts and their mean. Boosting's may also have a slope
        on that mean, which is included if `predictions` are given.
        """
        return self._shaped(self._intercepts(X, predictions) * self.blend_.settings["unit"][0])

    @property
    def quantiles_(self) -> NDArray[np.float64] | None:
        return np.array(self.blend_.settings["levels"]) if self.blend_.loss == "quantile" else None

    @property
    def intercept_per_spread_(self) -> bool:
        return bool(self.blend_.settings["by_spread"][0])

    @property
    def clip_(self) -> float | None:
        return self.blend_.settings["clip"][0] or None

    def _shaped(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return values if self.blend_.loss == "quantile" else values[..., 0]

    def _read_target(self, given: Arguments, rows: int) -> tuple[NDArray[Any], Outputs]:
        return numeric_target(given.y, rows), Outputs(self._levels())

    def _loss_options(self, outputs: Outputs) -> dict[str, Any]:
        levels = self._levels()
        return {"loss": self.loss, "settings": {} if levels is None else {"levels": levels}}

    def _outputs(self) -> Outputs:
        return Outputs(self.quantiles_)

    def _levels(self) -> list[float] | None:
        check_choice("loss", self.loss, ("squared_error", "absolute_error", "quantile"))
        if self.loss != "quantile":
            if self.quantiles is not None:
                raise ValueError(f'quantiles needs loss="quantile"; got loss={self.loss!r}')
            return None
        return check_levels(self.quantiles)
