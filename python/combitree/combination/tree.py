"""One combination tree."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils import Bunch

from combitree import _core
from combitree.combination.combiner import Combiner, held_out_scores, shares
from combitree.combination.progress import progress_bar
from combitree.combination.text import describe_regions
from combitree.combination.training import Training
from combitree.combination.validation import fold_roles, no_folds
from combitree.data.options import check_choice, check_integer, check_number, seed_of, thread_count

_SHRINKAGES = {"logit": (20.0, 6.0, 80.0), "brier": (120.0, 30.0, 500.0)}
# Beyond this many rows, regions are so large that the choice of shrinkage makes no difference.
_MOST_ROWS_TO_TUNE = 100_000


class CombinationTree(Combiner):
    """A tree that gives each region of the feature space its own weights for the base models.

    Parameters
    ----------
    pooling : "logit" blends the models' log-odds; "brier" their probabilities, as ARPACC does.
    max_leaves : the most regions to grow, before pruning. 1 gives the global blend.
    min_samples_leaf : the fewest rows in a region.
    shrinkage : how many rows' worth of pull a region feels toward its parent's weights, or "auto"
        to choose by held-out loss.
    ccp_alpha : the drop in mean training loss that a split must be worth, or "cv" to choose by
        held-out loss. 0 does not prune.
    cv : "auto", a number of folds, a scikit-learn splitter, or a list of (train, test) rows.
    max_bins : thresholds are tried between this many quantile bins; None tries every one.
    fit_intercept : with logit pooling, whether a region may shift the scores by itself.
    floor : with Brier pooling, no class gets less than this share of the models' mean.
    n_jobs : threads; None means every core. The result does not depend on it.
    random_state : shuffles the folds. None is a fixed seed.
    verbose : whether to show a progress bar.

    Attributes
    ----------
    classes_, model_names_, n_leaves_, shrinkage_, ccp_alpha_, smoothing_
    feature_importances_ : each feature's share of the drop in training loss.
    cv_results_ : {"name": ..., "loss": ...} for each model, the global blend and the tree: the mean
        held-out log loss or Brier score. These chose the tree, so they flatter it a little. None
        if nothing was left to choose.
    pruning_path_ : see `cost_complexity_pruning_path`.
    """

    n_leaves_: int
    shrinkage_: float
    ccp_alpha_: float
    pruning_path_: dict[str, NDArray[Any]]
    features_with_gaps_: list[int]

    def __init__(
        self,
        pooling: str = "logit",
        *,
        max_leaves: int = 32,
        min_samples_leaf: int = 20,
        shrinkage: float | str = "auto",
        ccp_alpha: float | str = "cv",
        cv: Any = "auto",
        max_bins: int | None = 64,
        fit_intercept: bool = True,
        floor: float = 0.01,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.pooling = pooling
        self.max_leaves = max_leaves
        self.min_samples_leaf = min_samples_leaf
        self.shrinkage = shrinkage
        self.ccp_alpha = ccp_alpha
        self.cv = cv
        self.max_bins = max_bins
        self.fit_intercept = fit_intercept
        self.floor = floor
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def arpacc(cls, max_leaves: int = 50, **changes: Any) -> Self:
        """The paper as written: Brier pooling, every threshold, no shrinkage and no pruning."""
        paper: dict[str, Any] = {
            "pooling": "brier",
            "min_samples_leaf": 5,
            "shrinkage": 0,
            "ccp_alpha": 0,
            "max_bins": None,
            "floor": 0,
        }
        return cls(max_leaves=max_leaves, **paper | changes)

    def apply(self, X: Any) -> NDArray[np.int32]:
        """Each row's region, numbered from 0 as in `export_text`, shape (rows,)."""
        table = self._table(X)
        regions = self.blend_.regions
        number = np.zeros(regions.size, np.int32)
        number[regions.leaves] = np.arange(regions.n_leaves)
        return number.take(regions.route(table, thread_count(self.n_jobs)))

    def cost_complexity_pruning_path(
        self, X: Any, y: Any, probas: Any, *more: Any, **named: Any
    ) -> Bunch:
        """The subtrees that pruning passes through. Takes `fit`'s arguments; changes nothing here.

        Returns `ccp_alphas`, ascending from 0, and for each its subtree's `n_leaves`, `impurities`
        (mean training loss) and `held_out_losses` (empty if there was no validation).
        """
        return Bunch(**clone(self).fit(X, y, probas, *more, **named).pruning_path_)

    def export_text(self) -> str:
        """Each region's rule, rows and weights."""
        self._require_fitted()
        return describe_regions(self, self.features_with_gaps_)

    def _learn(self, training: Training, groups: Any, options: dict[str, Any]) -> dict[str, Any]:
        roles = no_folds(training)
        if options["alpha"] is None or len(options["shrinkages"]) > 1:
            roles = fold_roles(self.cv, training, groups, seed_of(self.random_state))
        trees = len(roles) * len(options["shrinkages"]) + 1
        with progress_bar(self.verbose, "combination tree", "trees", trees) as report:
            result = _core.grow_tree(training, roles, options, thread_count(self.n_jobs), report)
            if report:
                report(trees)
        models, classes = len(training.names), len(training.classes)
        corrections: list[list[_core.Tree]] = [[]] * (1 if classes == 2 else classes)
        chosen = int(np.searchsorted(result["alphas"], result["alpha"], side="right")) - 1
        return {
            "blend_": _core.Blend(
                self.pooling,
                options["floor"],
                options["smoothing"],
                models,
                classes,
                result["tree"],
                corrections,
            ),
            "n_leaves_": result["tree"].n_leaves,
            "shrinkage_": result["shrinkage"],
            "ccp_alpha_": result["alpha"],
            "feature_importances_": shares(result["gains"]),
            "features_with_gaps_": sorted(set(result["saw_missing"])),
            "cv_results_": held_out_scores(training, result, -1, "tree", chosen),
            "pruning_path_": {
                "ccp_alphas": result["alphas"],
                "n_leaves": result["leaves"].astype(np.int64),
                "impurities": result["training_losses"],
                "held_out_losses": result["held_out_losses"],
            },
        }

    def _options(self, rows: int, row_weight: float) -> dict[str, Any]:
        check_choice("pooling", self.pooling, ("logit", "brier"))
        leaves = check_integer("max_leaves", self.max_leaves, 1)
        if self.shrinkage == "auto":
            tried = _SHRINKAGES[self.pooling][
                : None if rows <= _MOST_ROWS_TO_TUNE and leaves > 1 else 1
            ]
            shrinkages = [each * row_weight for each in tried]
        else:
            shrinkages = [check_number("shrinkage", self.shrinkage, also='"auto"', most=1e15)]
        exact, by_cv = self.max_bins is None, self.ccp_alpha == "cv"
        return {
            "pooling": self.pooling,
            "floor": check_number("floor", self.floor, most=1),
            "max_leaves": leaves,
            "max_bins": 0 if exact else check_integer("max_bins", self.max_bins, 2, 255, "None"),
            "shrinkages": shrinkages,
            "alpha": None if by_cv else check_number("ccp_alpha", self.ccp_alpha, also='"cv"'),
        }
