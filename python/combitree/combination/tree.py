"""One combination tree, for classes or for numbers."""

from typing import Any, Self

from combitree.combination.classifier import Classifier
from combitree.combination.outputs import Outputs
from combitree.combination.regressor import Regressor
from combitree.combination.tree_learner import TreeLearner
from combitree.data.options import check_choice, check_number


class CombinationTree(Classifier, TreeLearner):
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
    prior : {model: weight}, toward which the global blend is pulled. By default validation chooses
        between equal weights for all models and for the best few.
    convex : whether each region's weights must be at least 0 and sum to one.
    inputs : "scores" takes two classes' scores on any scale and in either direction.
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
    region_outcomes_, region_losses_ : for each region's training rows, the classes' shares and
        each model's mean loss.
    split_recurrence_ : for each split, depth first, (folds whose tree has one like it, folds).
    input_spreads_ : the standard deviation of what each model's weight multiplies.
    pruning_path_ : see `cost_complexity_pruning_path`.
    """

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
        prior: Any = None,
        convex: bool = False,
        inputs: str = "probabilities",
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
        self.prior = prior
        self.convex = convex
        self.inputs = inputs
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

    def _loss_options(self, outputs: Outputs) -> dict[str, Any]:
        check_choice("pooling", self.pooling, ("logit", "brier"))
        floor, logit = check_number("floor", self.floor, most=1), super()._loss_options(outputs)
        if self.pooling == "logit":
            return logit
        if self.inputs == "scores":
            raise ValueError(
                'inputs="scores" needs pooling="logit"; Brier pooling blends probabilities'
            )
        return {"loss": "brier", "settings": {"floor": [floor]}}


class CombinationTreeRegressor(Regressor, TreeLearner):
    """A tree that gives each region of the feature space its own weights for the forecasts.

    Parameters
    ----------
    loss : "squared_error", "absolute_error" or "quantile".
    quantiles : with loss="quantile", the ascending levels of the models' forecasts.
    The others are those of `CombinationTree`. Here `ccp_alpha` has no unit: errors are measured
    in typical errors.

    Attributes
    ----------
    quantiles_ : the levels, or None.
    intercept_per_spread_ : whether intercepts are multiples of a row's spread; see `intercepts`.
    clip_ : if not None, forecasts are first held within so many median deviations of their median.
    region_outcomes_ : the mean of y in each region, shape (regions, 1).
    The others are those of `CombinationTree`.
    """

    def __init__(
        self,
        loss: str = "squared_error",
        *,
        quantiles: Any = None,
        max_leaves: int = 64,
        min_samples_leaf: int = 10,
        shrinkage: float | str = "auto",
        ccp_alpha: float | str = "cv",
        cv: Any = "auto",
        max_bins: int | None = 64,
        fit_intercept: bool = True,
        prior: Any = None,
        convex: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.loss = loss
        self.quantiles = quantiles
        self.max_leaves = max_leaves
        self.min_samples_leaf = min_samples_leaf
        self.shrinkage = shrinkage
        self.ccp_alpha = ccp_alpha
        self.cv = cv
        self.max_bins = max_bins
        self.fit_intercept = fit_intercept
        self.prior = prior
        self.convex = convex
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
