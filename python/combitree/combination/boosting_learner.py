"""The learner of many small combination trees, summed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.combination.combiner import Combiner, held_out_scores
from combitree.combination.progress import progress_bar
from combitree.combination.text import describe_boosting
from combitree.combination.training import Training
from combitree.data.options import check_integer, check_number, seed_of, thread_count


class BoostingLearner(Combiner):
    max_rounds: int
    learning_rate: float | str
    max_leaves: int
    max_bins: int

    n_rounds_: int
    learning_rate_: float
    held_out_losses_: NDArray[np.float64]

    def export_text(self) -> str:
        """The starting weights, and the features along which they change most."""
        self._require_fitted()
        return describe_boosting(self)

    def _html(self) -> str:
        from combitree.drawing.notebook import verbatim

        return verbatim(self.export_text())

    def _learner_options(self) -> dict[str, Any]:
        rate = self.learning_rate
        return {
            "max_rounds": check_integer("max_rounds", self.max_rounds, 0),
            "learning_rate": None
            if rate == "auto"
            else check_number("learning_rate", rate, 1e-4, '"auto"', 1),
            "max_leaves": check_integer("max_leaves", self.max_leaves, 2, 128),
            "max_bins": check_integer("max_bins", self.max_bins, 2, 255),
            "convex": False,
        }

    def _learn(
        self, training: Training, options: dict[str, Any]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        options["seed"] = seed_of(self.random_state)
        folds = training.folds(self.cv, options["seed"]).with_newest_halved()
        # Over time the level drifts, and a pull toward its past would mislead.
        if self.fit_intercept and (folds.is_shuffled or folds.blocks is None):
            options["settings"] |= {} if hasattr(self, "inputs") else {"level": []}
        with progress_bar(self.verbose, "boosting", "rounds") as report:
            result = _core.boost(training, folds, options, thread_count(self.n_jobs), report)
            if report:
                report(result["steps"])
        curve, own = result["held_out_losses"], result["held_out_loss"]
        return result, {
            "n_rounds_": result["rounds"],
            "learning_rate_": result["learning_rate"],
            "held_out_losses_": curve,
            "cv_results_": held_out_scores(training, result, curve[0], "boosted", own)
            if len(curve)
            else None,
        }
