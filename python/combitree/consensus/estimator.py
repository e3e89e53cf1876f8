"""One tree for a model, or for the trees of many sites."""

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import r2_score
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.validation import check_is_fitted

from combitree.consensus import options as checks
from combitree.consensus.checks import check_consensus
from combitree.consensus.fitting import Fit, fit_by_topology, fit_on_imputed_rows, fit_on_rows
from combitree.consensus.leaves import class_codes
from combitree.consensus.models import Models, is_opaque
from combitree.consensus.rows import Rows
from combitree.consensus.sample import Sample
from combitree.consensus.sources import Sources
from combitree.consensus.support import text_of
from combitree.consensus.teacher import AnsweredRows, Teacher
from combitree.data.options import check_choice, check_integer, check_number, seed_of, thread_count
from combitree.data.targets import check_weights
from combitree.model import Model
from combitree.tree import Tree
from combitree.tree.numbers import fitted_schema

if TYPE_CHECKING:
    from combitree.drawing.sketch import Sketch

_LEAST_COVERAGE = 0.9
_RIVALS_PRINTED = 3
_FLAGS = ("fill", "smooth", "sharpen")


class ConsensusTree(Model):
    """The one tree that best stands for a fitted model, or for the trees of many sites.

    method: "mmd" seeks the tree of minimum mean distance to the sample, "mle" the centre of the
        likeliest Mallows model, and "medoid" the sample's own most central tree.
    metric: as in `tree_distances`. "partition" aims at the probabilities or values, and
        "disagreement" at the labels. Without X, rows are imputed from the counts in the trees'
        leaves. "auto" is "partition". It is "topology" for "mle" and, without X, for a medoid, for
        trees that lack counts, and with `depth_weights`, `fill=False` or `max_leaves=None`.
    max_leaves: a limit on the tree's size, or None. For "mmd", "auto" is 16, or the sample's median
        size if that is less; for the other methods it is None.
    min_samples_leaf: the fewest rows of X in a leaf, or without X, of all the sites' rows.
    fill: let a topology MMD tree grow to `max_leaves` with splits that only a minority makes.
        Without it, a random forest's consensus is usually a bare root.
    smooth: let a search with a `max_leaves` also look at synthetic rows between those of X,
        answered by the model. The tree is then nearer the model on new rows, and a
        little further from it on X.
    sharpen: let that search, for coarse classification trees, favour the borders between classes.
        The tree then errs less, and is a little further from the sample.
    depth_weights: as in `tree_distances`.
    max_depth: a limit on the tree's levels of splits. The topology metric then ignores the
        sample's deeper ones. For "mle" it bounds the space of trees, and None means 4.
    radius: for "mle", sum the normaliser only over trees this near the centre. None is exact.

    Fitted attributes:
    tree_: the consensus, a `Tree`.
    support_: a `SplitSupport` for each of its splits, in the order printed.
    rivals_: a `Rival` for each other root with which the search met a tree about as good.
    distances_: its distance to each sample tree or model (NaN if that has weight zero).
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
        min_samples_leaf: int = 1,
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
        self.min_samples_leaf = min_samples_leaf
        self.fill = fill
        self.smooth = smooth
        self.sharpen = sharpen
        self.depth_weights = depth_weights
        self.max_depth = max_depth
        self.radius = radius
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self,
        trees: Any,
        X: Any = None,
        y: Any = None,
        tree_weight: Any = None,
        sample_weight: Any = None,
    ) -> Self:
        """Find the consensus.

        trees: anything that `read_trees` takes, a list of such, or {site: such}. With X, also any
            fitted model that predicts, or a function of X.
        X: rows like those that the tree will meet. They need no labels.
        y: labels for X. They set the leaves' values, and play no part in choosing splits.
        tree_weight: None counts each tree once, and "rows" by its training rows. Or give a weight
            for each tree, or one for each source, which its trees share.
        sample_weight: how much each row of X counts in the distance and in the leaves' values.
        """
        rows = Rows(X, y, sample_weight)
        return self._fit(*self._prepare(trees, rows, tree_weight), rows)

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        return self.tree_.predict(X, n_jobs=self.n_jobs)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self.tree_.predict_proba(X, n_jobs=self.n_jobs)

    def apply(self, X: Any) -> NDArray[np.int32]:
        """The node of `tree_` where each row ends."""
        check_is_fitted(self)
        return self.tree_.apply(X, n_jobs=self.n_jobs)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, or R² for regression."""
        predicted = self.predict(X)
        if self.classes_ is None:
            return float(r2_score(y, predicted, sample_weight=sample_weight))
        wanted = class_codes(y, self.classes_, len(predicted))
        if (wanted < 0).all():
            raise ValueError(f"y has none of the tree's classes, {self.classes_.tolist()[:20]}")
        if sample_weight is not None:
            sample_weight = check_weights(sample_weight, "sample_weight", len(wanted))
        right = wanted == class_codes(predicted, self.classes_, None)
        return float(np.average(right, weights=sample_weight))

    def export_text(self) -> str:
        """The tree, with each split's support."""
        check_is_fitted(self)
        heading = (
            f"{self.tree_.n_leaves} {'leaves' if self.support_ else 'leaf'}, at a mean "
            f"{self.metric_} distance of {self.mean_distance_:.4g} from the "
            + ("sample" if len(self.distances_) > 1 else "model")
        )
        if self.features_ is not None:
            heading += (
                f"\ntau {self.tau_:.4g} and log-likelihood {self.log_likelihood_:.6g}, among trees "
                f"on {len(self.features_)} features up to depth {self.max_depth_}"
            )
        if rivals := self.rivals_:
            named = ", ".join(f"{r.feature} ({r.share:.1%})" for r in rivals[:_RIVALS_PRINTED])
            more = len(rivals) - _RIVALS_PRINTED
            heading += f"\ntrees about as good start with {named}"
            heading += f" and {more} more" * (more > 0)
        return f"{heading}\n{text_of(self.tree_, self.support_)}"

    def _sketch(self, max_depth: int | None = None) -> "Sketch":
        return self.tree_._sketch(max_depth, self.support_)

    def __sklearn_tags__(self) -> Tags:
        """Whether it classifies is known only once it has seen the model."""
        tags = super().__sklearn_tags__()
        if hasattr(self, "classes_") and self.classes_ is None:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        elif hasattr(self, "classes_"):
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _prepare(
        self, trees: Any, rows: Rows, tree_weight: Any
    ) -> tuple[Teacher, AnsweredRows | None]:
        """All that does not depend on the tree's size."""
        self._options("topology" if self.metric == "auto" else self.metric)  # Refuse these early.
        sources, threads = Sources(trees), thread_count(self.n_jobs)
        by_answers = self.method == "mmd" and self.metric in ("auto", "partition", "disagreement")
        if rows.X is not None and by_answers and any(map(is_opaque, sources.each)):
            models = Models(sources, tree_weight, rows.X, self.metric == "disagreement")
            return models, models.answer_rows(rows.weights, threads)
        sample = Sample(sources, tree_weight)
        if rows.X is None:
            return sample, None
        return sample, sample.answer_rows(sample.table(rows.X), rows.weights, threads)

    def _fit(self, teacher: Teacher, answered: AnsweredRows | None, rows: Rows) -> Self:
        metric, threads = self._metric(teacher, answered), thread_count(self.n_jobs)
        options, y = self._options(metric) | self._size(teacher), rows.outcomes(teacher.classes)
        options |= {"seed": seed_of(self.random_state), "imputed": answered is None}
        checks.require_classes(metric, teacher.classes)
        searches = self.method == "mmd" and metric != "topology"
        if options["min_leaf"] > 1 and not searches:
            raise ValueError(
                "min_samples_leaf needs method='mmd' and a metric on rows; use max_leaves instead"
            )
        if rows.weights is not None and (metric == "matching" or not searches):
            raise ValueError(
                "sample_weight needs method='mmd' and metric='partition' or 'disagreement'"
            )
        if answered is not None and metric != "topology":
            fit = fit_on_rows(teacher, answered, y, options)
        else:
            assert isinstance(teacher, Sample)
            if metric == "topology":
                fit = fit_by_topology(teacher, answered, y, options, threads)
            else:
                fit = fit_on_imputed_rows(teacher, options, threads)
        tree = teacher.tree(fit.tree)
        if answered is not None and searches:
            tree = replace(
                tree, schema=fitted_schema(tree.schema, fit.tree, answered.table, self.n_jobs)
            )
        self._keep(tree, fit, teacher, options)
        return self

    def _keep(self, tree: Tree, fit: Fit, teacher: Teacher, options: dict[str, Any]) -> None:
        tau, log_likelihood, coverage, features = fit.likelihood or (None, None, 1, None)
        if coverage < _LEAST_COVERAGE:
            warnings.warn(
                f"radius={self.radius} takes in only {coverage:.0%} of the fitted model's "
                "probability, so tau_ and the tree are biased; raise it, or use radius=None",
                stacklevel=4,
            )
        self.tree_, self.support_, self.rivals_ = tree, fit.support, fit.rivals
        self.distances_ = teacher.spread(fit.distances)
        self.mean_distance_ = float(np.average(fit.distances, weights=teacher.weights))
        self.metric_, self.sites_, self.classes_ = options["metric"], teacher.sites, teacher.classes
        self.tau_, self.log_likelihood_ = tau, log_likelihood
        self.features_ = None if features is None else teacher.names(features)
        self.max_depth_ = None if features is None else options["max_depth"]
        self.medoid_index_ = None if fit.medoid is None else int(teacher.kept[fit.medoid])

    def _metric(self, teacher: Teacher, answered: AnsweredRows | None) -> str:
        has_rows = answered is not None or teacher.rows.all()
        if self.metric != "auto":
            if self.metric != "topology" and not has_rows:
                raise checks.needs_rows(self.metric)
            return self.metric
        asks_for_paths = self.depth_weights is not None or not self.fill or self.max_leaves is None
        imputes = has_rows and self.method == "mmd" and not asks_for_paths
        return "partition" if self.method != "mle" and (answered or imputes) else "topology"

    def _options(self, metric: str) -> dict[str, Any]:
        check_choice("method", self.method, ("mmd", "mle", "medoid"))
        check_choice("metric", self.metric, ("auto", *checks.METRICS))
        for name in _FLAGS:
            check_choice(name, getattr(self, name), (True, False))
        is_mle = self.method == "mle"
        if is_mle and metric != "topology":
            raise ValueError(
                f"method='mle' cannot use metric={metric!r}: a likelihood sums over every possible "
                "tree, and only under 'topology' are those finite in number. Use method='mmd'"
            )
        if self.method == "medoid" and metric == "disagreement":
            raise ValueError("metric='disagreement' needs method='mmd'")
        if self.radius is not None and not is_mle:
            raise ValueError("radius cuts off a likelihood's normaliser, so it needs method='mle'")
        checks.require_topology(metric, depth_weights=self.depth_weights)
        topology_of = checks.tree_space_of if is_mle else checks.topology_of
        return topology_of(self.depth_weights, self.max_depth) | {
            "method": self.method,
            "metric": metric,
            "min_leaf": check_integer("min_samples_leaf", self.min_samples_leaf, 1),
            "radius": None
            if self.radius is None
            else check_number("radius", self.radius, also="None"),
        }

    def _size(self, teacher: Teacher) -> dict[str, Any]:
        """The options that only a limit on leaves gives a meaning."""
        is_auto = isinstance(self.max_leaves, str) and self.max_leaves == "auto"
        is_limited = self.max_leaves is not None and (self.method == "mmd" or not is_auto)
        flags: dict[str, Any] = {name: is_limited and bool(getattr(self, name)) for name in _FLAGS}
        if not is_limited:
            return flags | {"max_leaves": checks.UNLIMITED}
        leaves = teacher.usual_leaves() if is_auto else self.max_leaves
        return flags | {"max_leaves": check_integer("max_leaves", leaves, 1, also="'auto', None")}

    def _migrate(self) -> None:
        self.rivals_ = getattr(self, "rivals_", [])

    def _check_restored(self) -> None:
        check_consensus(self)
