"""Several central trees, for a sample that tells more than one story."""

import warnings
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from combitree.consensus.checks import check_mixture
from combitree.consensus.estimator import ConsensusTree
from combitree.consensus.fitting import filled
from combitree.consensus.options import MALLOWS_DEPTH, tree_space_of
from combitree.consensus.rows import Rows
from combitree.consensus.sample import Sample
from combitree.consensus.sources import Sources
from combitree.consensus.support import text_of
from combitree.data.options import check_integer, seed_of, thread_count
from combitree.model import Model

if TYPE_CHECKING:
    from combitree.drawing.sketch import Sketch


class MallowsMixture(Model):
    """A mixture of Mallows models under the topology metric, fitted by EM.

    n_components: how many, or "bic" to choose up to `max_components`.
    max_leaves: for each component's full tree, as in `ConsensusTree`.
    max_depth, depth_weights: as in `MallowsModel`.
    n_init: the number of starts for each number of components.
    max_iter: the most EM steps from one start.

    Fitted attributes, with the heaviest component first:
    centers_, taus_, weights_: each component's centre, precision and share of the sample. A centre
        has only the splits that its component mostly shares, which are often few.
    trees_: each component's full tree, which predicts: the consensus of the trees in it.
    supports_: for each full tree, a `SplitSupport` for each split, within its own component.
    responsibilities_: each sample tree's probability of each component (NaN at weight zero).
    labels_: each sample tree's likeliest component (-1 at weight zero).
    n_components_, log_likelihood_, bic_: of the mixture kept.
    bic_path_: (components, BIC) for each mixture tried.
    features_, max_depth_: the space of trees.
    sites_: each sample tree's site, or None.
    """

    def __init__(
        self,
        n_components: int | str = "bic",
        *,
        max_components: int = 8,
        max_leaves: int | str | None = "auto",
        max_depth: int = MALLOWS_DEPTH,
        depth_weights: Any = None,
        n_init: int = 10,
        max_iter: int = 200,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.max_components = max_components
        self.max_leaves = max_leaves
        self.max_depth = max_depth
        self.depth_weights = depth_weights
        self.n_init = n_init
        self.max_iter = max_iter
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, trees: Any, X: Any = None, y: Any = None, tree_weight: Any = None) -> Self:
        """The arguments are those of `ConsensusTree.fit`. X and y play no part in the grouping."""
        fewest, most = 1, check_integer("max_components", self.max_components, 1)
        if not (isinstance(self.n_components, str) and self.n_components == "bic"):
            fewest = most = check_integer("n_components", self.n_components, 1, also="'bic'")
        starts = check_integer("n_init", self.n_init, 1)
        steps = check_integer("max_iter", self.max_iter, 1)
        options = tree_space_of(self.depth_weights, self.max_depth)
        options |= {"fewest": fewest, "most": most, "starts": starts, "max_iterations": steps}
        options["seed"], depth = seed_of(self.random_state), options["max_depth"]
        threads, sample = thread_count(self.n_jobs), Sample(Sources(trees), tree_weight)
        if fewest > len(sample.kept):
            raise ValueError(f"n_components is {fewest}, but there are {len(sample.kept)} trees")
        rows = Rows(X, y)
        table, outcomes = None if X is None else sample.table(X), rows.outcomes(sample.classes)
        found = sample.core.mixture(options, threads)

        centres, shares = found["centres"], np.array(found["responsibilities"])
        if len(centres) < fewest:
            raise ValueError(
                f"n_components is {fewest}, but down to depth {depth} the trees have "
                f"only {len(centres)} different outlines; ask for fewer, or for 'bic'"
            )
        if not found["converged"]:
            message = f"EM had not converged after max_iter={steps} steps; raise max_iter"
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        full = ConsensusTree(
            max_leaves=self.max_leaves, n_jobs=self.n_jobs, random_state=options["seed"]
        )
        self.centers_, self.trees_, self.supports_ = [], [], []
        for centre, weights in zip(centres, shares * sample.weights, strict=True):
            component = sample.reweighted(weights)
            answered = None if table is None else component.answer_rows(table, None, threads)
            self.centers_.append(sample.tree(filled(centre, component, answered, outcomes)))
            self.trees_.append(full._fit(component, answered, rows).tree_)
            self.supports_.append(full.support_)
        self.taus_, self.weights_ = np.array(found["taus"]), np.array(found["weights"])
        self.responsibilities_ = sample.spread(shares.T)
        self.labels_ = np.full(sample.size, -1)
        self.labels_[sample.kept] = shares.argmax(axis=0)
        self.n_components_, self.log_likelihood_ = len(centres), found["log_likelihood"]
        self.bic_path_ = found["bics"]
        self.bic_ = dict(self.bic_path_)[len(centres)]
        self.features_, self.max_depth_ = sample.names(found["features"]), depth
        self.sites_ = sample.sites
        return self

    def export_text(self) -> str:
        """Each component's full tree, with each split's support."""
        check_is_fitted(self)
        parts = [
            f"log-likelihood {self.log_likelihood_:.6g} and BIC {self.bic_:.6g}, among trees on "
            f"{len(self.features_)} features up to depth {self.max_depth_}"
        ]
        for k, (tree, support) in enumerate(zip(self.trees_, self.supports_, strict=True)):
            heading = (
                f"component {k}: {self.weights_[k]:.0%} of the sample, tau {self.taus_[k]:.4g}"
            )
            parts.append(f"{heading}\n{text_of(tree, support)}")
        return "\n\n".join(parts)

    def _sketch(self, max_depth: int | None = None, component: int = 0) -> "Sketch":
        index = check_integer("component", component, 0, self.n_components_ - 1)
        return self.trees_[index]._sketch(max_depth, self.supports_[index])

    def _html(self) -> str:
        from combitree.drawing.notebook import image

        return "".join(
            f"<p>component {k}: {weight:.0%} of the sample</p>{image(self._sketch(None, k))}"
            for k, weight in enumerate(self.weights_)
        )

    def _migrate(self) -> None:
        self.centers_ = getattr(self, "centers_", self.trees_)

    def _check_restored(self) -> None:
        check_mixture(self)
