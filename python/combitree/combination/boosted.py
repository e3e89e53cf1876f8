"""Many small combination trees, summed, for classes or for numbers."""

from typing import Any

from combitree.combination.boosting_learner import BoostingLearner
from combitree.combination.classifier import Classifier
from combitree.combination.regressor import Regressor


class BoostedCombination(Classifier, BoostingLearner):
    """Logit pooling whose weights are a sum of many small trees: the most accurate combiner.

    Each validation fold boosts its own model from the global blend. All stop together when their
    held-out loss stops falling, and are averaged. If no fold trained on some rows, a last model
    takes them all.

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
    prior, inputs : as for `CombinationTree`.
    n_jobs : threads; None means every core. The result does not depend on it.
    random_state : shuffles the folds and samples rows and columns. None is a fixed seed.
    verbose : whether to show a progress bar.

    Attributes
    ----------
    classes_, model_names_, learning_rate_, smoothing_
    n_rounds_ : the rounds kept; 0 if the global blend was best.
    held_out_losses_ : the mean held-out log loss after 0, 1, ... rounds.
    feature_importances_ : each feature's share of the held-out gain that chance does not explain.
    cv_results_ : as for `CombinationTree`.
    """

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
        prior: Any = None,
        inputs: str = "probabilities",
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
        self.prior = prior
        self.inputs = inputs
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose


class BoostedCombinationRegressor(Regressor, BoostingLearner):
    """A blend of forecasts whose weights are a sum of many small trees.

    Parameters
    ----------
    loss : "squared_error", "absolute_error" or "quantile".
    quantiles : with loss="quantile", the ascending levels of the models' forecasts.
    The others are those of `BoostedCombination`.

    Attributes
    ----------
    quantiles_ : the levels, or None.
    intercept_per_spread_ : whether intercepts are multiples of a row's spread; see `intercepts`.
    clip_ : if not None, forecasts are first held within so many median deviations of their median.
    held_out_losses_ : the held-out objective after 0, 1, ... rounds, in which wild rows count for
        less. It is scaled to start at the global blend's loss.
    The others are those of `BoostedCombination`.
    """

    def __init__(
        self,
        loss: str = "squared_error",
        *,
        quantiles: Any = None,
        max_rounds: int = 1000,
        learning_rate: float | str = "auto",
        max_leaves: int = 24,
        min_samples_leaf: int = 5,
        shrinkage: float | str = "auto",
        cv: Any = "auto",
        max_bins: int = 64,
        fit_intercept: bool = True,
        prior: Any = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool = False,
    ) -> None:
        self.loss = loss
        self.quantiles = quantiles
        self.max_rounds = max_rounds
        self.learning_rate = learning_rate
        self.max_leaves = max_leaves
        self.min_samples_leaf = min_samples_leaf
        self.shrinkage = shrinkage
        self.cv = cv
        self.max_bins = max_bins
        self.fit_intercept = fit_intercept
        self.prior = prior
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
