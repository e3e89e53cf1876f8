"""One central tree for a sample of trees."""

import warnings
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils.validation import check_is_fitted

from combitree import _core
from combitree.consensus import options as checks
from combitree.consensus.checks import check_consensus
from combitree.consensus.sample import Sample
from combitree.consensus.support import support_of, text_of
from combitree.data.options import check_choice, check_integer, check_number, seed_of, thread_count
from combitree.model import Model

if TYPE_CHECKING:
    from combitree.drawing.sketch import Sketch

_MOST_AUTO_LEAVES = 16
_LEAST_COVERAGE = 0.9


class ConsensusTree(Model):
    """The one tree that best stands for a forest, or for the trees of many sites.

    method: "mmd" seeks the tree of minimum mean distance to the sample, "mle" the centre of the
        likeliest Mallows model, and "medoid" the sample's own most central tree.
    metric: as in `tree_distances`. "auto" is "partition" if `fit` gets X, and else "topology";
        for "mle" it is always "topology".
    max_leaves: a limit on the tree's size, or None. For "mmd", "auto" is the sample's median size,
        but at most 16; for the other methods it is None.
    fill: let a topology MMD tree grow to `max_leaves` with splits that only a minority makes.
        Without it, a random forest's consensus is usually a bare root.
    smooth: let a partition MMD search with a `max_leaves` also look at synthetic rows between
        those of X, labelled by the sample. The tree is then nearer the sample on new rows, and a
        little further from it on X.
    sharpen: let that search, for coarse classification trees, choose splits by the squares of their
        mean class shares. The tree then errs less, and is about 1% further from the sample.
    depth_weights: as in `tree_distances`.
    max_depth: a limit on the tree's levels of splits. The topology metric then ignores the
        sample's deeper ones. For "mle" it bounds the space of trees, and None means 4.
    radius: for "mle", sum the normaliser only over trees this near the centre. None is exact.

    Fitted attributes:
    tree_: the consensus, a `Tree`.
    support_: a `SplitSupport` for each of its splits, in the order printed.
    distances_: its distance to each sample tree (NaN if that has weight zero).
    mean_distance_: their weighted mean.
    metric_: the metric used.
    sites_: each sample tree's site, or None.
    classes_: the labels, or None for regression.
    tau_, log_likelihood_, features_, max_depth_: for "mle", the Mallows model's precision and fit,
        and the features and depth of its space of trees; else None.
    medoid_index_: for "medoid", which sample tree it is; else None.
    """

    def __init__(
        self,
        method: str = "mmd",
        metric: str = "auto",
        *,
        max_leaves: int | str | None = "auto",
        fill: bool = True,
        smooth: bool = True,
        sharpen: bool = True,
        depth_weights: Any = None,
        max_depth: int | None = None,
        radius: float | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.method = method
        self.metric = metric
        self.max_leaves = max_leaves
        self.fill = fill
        self.smooth = smooth
        self.sharpen = sharpen
        self.depth_weights = depth_weights
        self.max_depth = max_depth
        self.radius = radius
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, trees: Any, X: Any = None, y: Any = None, tree_weight: Any = None) -> Self:
        """Find the consensus.

        trees: anything that `read_trees` takes, a list of such, or {site: such}.
        X: rows like those that the tree will meet. They need no labels.
        y: labels for X. They set the leaves' values, and play no part in choosing splits.
        tree_weight: None counts each tree once, and "rows" by its training rows. Or give a weight
            for each tree, or one for each source, which its trees share.
        """
        options, threads = self._options(X), thread_count(self.n_jobs)
        sample = Sample(trees, tree_weight)
        if (leaves := self._max_leaves(sample)) is not None:
            options.max_leaves, options.fill = leaves, self.fill
            options.smooth, options.sharpen = self.smooth, self.sharpen
        table = sample.table(X)
        found = sample.core.consensus(table, sample.targets(y, table), options, threads)

        tau, log_likelihood, coverage, features = found.get("likelihood", (None, None, 1, None))
        if coverage < _LEAST_COVERAGE:
            warnings.warn(
                f"radius={self.radius} takes in only {coverage:.0%} of the fitted model's "
                "probability, so tau_ and the tree are biased; raise it, or use radius=None",
                stacklevel=2,
            )
        self.support_ = support_of(found, sample, sample.weights)
        self.tree_ = sample.aligned.tree(found["tree"])
        self.distances_ = sample.spread(found["distances"])
        self.mean_distance_ = float(np.average(found["distances"], weights=sample.weights))
        self.metric_, self.sites_, self.classes_ = options.metric.name, sample.sites, sample.classes
        self.tau_, self.log_likelihood_ = tau, log_likelihood
        self.features_ = None if features is None else sample.names(features)
        self.max_depth_ = None if features is None else options.topology.max_depth
        self.medoid_index_ = int(sample.kept[found["medoid"]]) if "medoid" in found else None
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        return self.tree_.predict(X)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.tree_.predict_proba(X)

    def apply(self, X: Any) -> NDArray[np.int32]:
        """The node of `tree_` where each row ends."""
        check_is_fitted(self)
        return self.tree_.apply(X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, or R² for regression."""
        predicted = self.predict(X)
        measure = r2_score if self.classes_ is None else accuracy_score
        return float(measure(y, predicted, sample_weight=sample_weight))

    def export_text(self) -> str:
        """The tree, with each split's support."""
        check_is_fitted(self)
        heading = (
            f"{self.tree_.n_leaves} {'leaves' if self.support_ else 'leaf'}, at a mean "
            f"{self.metric_} distance of {self.mean_distance_:.4g} from the sample"
        )
        if self.features_ is not None:
            heading += (
                f"\ntau {self.tau_:.4g} and log-likelihood {self.log_likelihood_:.6g}, among trees "
                f"on {len(self.features_)} features up to depth {self.max_depth_}"
            )
        return f"{heading}\n{text_of(self.tree_, self.support_)}"

    def _sketch(self, max_depth: int | None = None) -> "Sketch":
        return self.tree_._sketch(max_depth, self.support_)

    def _options(self, X: Any) -> _core.ConsensusOptions:
        check_choice("method", self.method, ("mmd", "mle", "medoid"))
        check_choice("metric", self.metric, ("auto", *checks.METRICS))
        check_choice("fill", self.fill, (True, False))
        check_choice("smooth", self.smooth, (True, False))
        check_choice("sharpen", self.sharpen, (True, False))
        is_mle, metric = self.method == "mle", self.metric
        if metric == "auto":
            metric = "topology" if is_mle or X is None else "partition"
        if is_mle and metric != "topology":
            raise ValueError(
                f"method='mle' cannot use metric={metric!r}: a likelihood sums over every possible "
                "tree, and only under 'topology' are those finite in number. Use method='mmd'"
            )
        if self.radius is not None and not is_mle:
            raise ValueError("radius cuts off a likelihood's normaliser, so it needs method='mle'")
        checks.require_topology(metric, depth_weights=self.depth_weights)

        options = _core.ConsensusOptions()
        options.method = getattr(_core.Method, self.method)
        options.metric = checks.metric_of(metric, X)
        topology_of = checks.tree_space_of if is_mle else checks.topology_of
        options.topology = topology_of(self.depth_weights, self.max_depth)
        if self.radius is not None:
            options.radius = check_number("radius", self.radius, also="None")
        options.seed = seed_of(self.random_state)
        return options

    def _max_leaves(self, sample: Sample) -> int | None:
        if self.max_leaves is None:
            return None
        if not (isinstance(self.max_leaves, str) and self.max_leaves == "auto"):
            return check_integer("max_leaves", self.max_leaves, 1, also="'auto', None")
        if self.method != "mmd":
            return None
        sizes = np.array([structure.n_leaves for structure in sample.aligned.structures])
        order = sizes.argsort()
        below = sample.weights[order].cumsum()
        median = sizes[order[np.argmax(below > below[-1] * (0.5 + 1e-12))]]
        return int(min(median, _MOST_AUTO_LEAVES))

    def _check_restored(self) -> None:
        check_consensus(self)
