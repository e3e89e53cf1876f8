"""Many small combination trees, summed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.combination.combiner import Combiner, held_out_scores, shares
from combitree.combination.progress import progress_bar
from combitree.combination.text import describe_boosting
from combitree.combination.training import Training
from combitree.combination.validation import fold_roles
from combitree.data.options import check_integer, check_number, seed_of, thread_count


class BoostedCombination(Combiner):
    """Logit pooling whose weights are a sum of many small trees: the most accurate combiner.

    Each validation fold boosts its own model from the global blend. All stop together when their
    held-out loss stops falling, and are averaged.

    Parameters
    ----------
    max_rounds : the most rounds of boosting.
    learning_rate : the share of each tree's step that is taken, or "auto" to go by the rows.
    max_leaves : the most leaves in each tree, up to 128.
    min_samples_leaf : the fewest rows in a leaf.
    shrinkage : how many rows' worth of pull a leaf's step feels toward zero, or "auto".
    cv : "auto", a number of folds, a scikit-learn splitter, or a list of (train, test) rows.
    max_bins : thresholds are tried between this many quantile bins.
    fit_intercept : whether regions may shift the scores by themselves.
    n_jobs : threads; None means every core. The result does not depend on it.
    random_state : shuffles the folds and samples rows and columns. None is a fixed seed.
    verbose : whether to show a progress bar.

    Attributes
    ----------
    classes_, model_names_, learning_rate_, smoothing_
    n_rounds_ : the rounds kept; 0 if the global blend was best.
    held_out_losses_ : the mean held-out log loss after 0, 1, ... rounds.
    feature_importances_ : each feature's share of the splits' gains.
    cv_results_ : as for `CombinationTree`.
    """

    n_rounds_: int
    learning_rate_: float
    held_out_losses_: NDArray[np.float64]

    def __init__(
        self,
        *,
        max_rounds: int = 1000,
        learning_rate: float | str = "auto",
        max_leaves: int = 12,
        min_samples_leaf: int = 5,
        shrinkage: float | str = "auto",
        cv: Any = "auto",
        max_bins: int = 64,
        fit_intercept: bool = True,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.max_rounds = max_rounds
        self.learning_rate = learning_rate
        self.max_leaves = max_leaves
        self.min_samples_leaf = min_samples_leaf
        self.shrinkage = shrinkage
        self.cv = cv
        self.max_bins = max_bins
        self.fit_intercept = fit_intercept
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def export_text(self) -> str:
        """The starting weights, and the features along which they change most."""
        self._require_fitted()
        return describe_boosting(self, self.n_rounds_)

    def _options(self, rows: int, row_weight: float) -> dict[str, Any]:
        return {
            "pooling": "logit",
            "floor": 0,
            "max_rounds": check_integer("max_rounds", self.max_rounds, 0),
            "learning_rate": self._rate(rows),
            "max_leaves": check_integer("max_leaves", self.max_leaves, 2, 128),
            "shrinkage": self._shrinkage(rows) * row_weight,
            "max_bins": check_integer("max_bins", self.max_bins, 2, 255),
        }

    def _learn(self, training: Training, groups: Any, options: dict[str, Any]) -> dict[str, Any]:
        options["seed"] = seed_of(self.random_state)
        roles = fold_roles(self.cv, training, groups, options["seed"])
        with progress_bar(self.verbose, "boosting", "rounds") as report:
            result = _core.boost(training, roles, options, thread_count(self.n_jobs), report)
            if report:
                report(max(0, len(result["held_out_losses"]) - 1))
        return {
            "blend_": result["blend"],
            "n_rounds_": result["rounds"],
            "learning_rate_": options["learning_rate"],
            "held_out_losses_": result["held_out_losses"],
            "feature_importances_": shares(result["gains"]),
            "cv_results_": held_out_scores(training, result, 0, "boosted", result["rounds"]),
        }

    def _rate(self, rows: int) -> float:
        if self.learning_rate == "auto":
            # More rows make each step surer, so it can be longer.
            return float(np.clip(0.15 * (rows / 10_000) ** 0.08, 0.15, 0.3))
        return check_number("learning_rate", self.learning_rate, 1e-4, '"auto"', 1)

    def _shrinkage(self, rows: int) -> float:
        if self.shrinkage == "auto":
            # Large tables are sampled, and each sampled row stands for several.
            return float(25 * max(1, rows / 10_000) ** 0.5)
        return check_number("shrinkage", self.shrinkage, also='"auto"', most=1e15)
