"""A small tree that chooses one option for each region."""

from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from combitree import _core
from combitree.data.alignment import index_of
from combitree.data.folds import deal, rows_of
from combitree.data.options import check_integer, seed_of, thread_count
from combitree.data.schema import learn_schema
from combitree.data.sources import source_of
from combitree.data.subsets import take_rows
from combitree.data.targets import as_vector, check_weights
from combitree.model import Model
from combitree.selection.losses import read_budget, read_losses, read_prices, row_keys
from combitree.selection.summary import check_selection, diagram_of, text_of, totals_by_node
from combitree.tree import Tree
from combitree.tree.numbers import fitted_schema

if TYPE_CHECKING:
    from combitree.drawing.sketch import Sketch

_FOLDS = 5
_LEAST_CATEGORY = 2  # A label that only one row has is an ID.
_UNLIMITED = 2**31 - 1


class SelectionTree(Model):
    """Chooses one option for each region, so as to lose least.

    max_leaves: a limit on the tree's size. Validation chooses the size within it.
    costs: {option: its price for one row}, or the prices in the options' order.
    budget: the most that a training row may cost on average. None is no limit.
    min_samples_leaf: the fewest training rows in a leaf, whatever their weights.
    max_depth: a limit on the levels of splits.

    Fitted attributes:
    tree_: a `Tree` whose classes are the options.
    options_: their names, or their positions if the losses were an array.
    prices_: their prices, or None.
    loss_, cost_: the tree's mean loss and price on the training rows; cost_ is None without costs.
    node_losses_: each option's mean loss in each node, shape (nodes, options).
    cv_results_: "n_leaves", and the held-out "loss" at each; None if no rows could be held out.
    cost_path_: "cost", "loss" and "n_leaves" of trees from the cheapest to the best, on the
        training rows; None without costs.
    """

    def __init__(
        self,
        max_leaves: int = 16,
        costs: Any = None,
        budget: float | None = None,
        *,
        min_samples_leaf: int = 5,
        max_depth: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.max_leaves = max_leaves
        self.costs = costs
        self.budget = budget
        self.min_samples_leaf = min_samples_leaf
        self.max_depth = max_depth
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, losses: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Learn which option to choose where.

        X: an array, sparse matrix or data frame of what is known before choosing.
        losses: what each option lost on each row, as a (rows, options) array or data frame, or
            {option: (rows,)}. Lower is better, so negate scores.
        sample_weight: how much each row matters. Only the ratios count.
        groups: rows with the same value are never parted by the validation folds.
        """
        seed, threads = seed_of(self.random_state), thread_count(self.n_jobs)
        source = source_of(X)
        if source.rows == 0 or source.width == 0:
            raise ValueError(f"X needs rows and features; got shape {(source.rows, source.width)}")
        names, table = read_losses(losses, source.rows, index_of(X))
        options = np.arange(table.shape[1]) if names is None else names
        prices = read_prices(self.costs, options)
        budget = read_budget(self.budget, prices)
        weights = check_weights(
            1 if sample_weight is None else sample_weight, "sample_weight", source.rows
        )
        weights = weights / weights.max()
        if not weights.all():
            kept = np.flatnonzero(weights)
            groups = None if groups is None else as_vector(groups, "groups", source.rows)[kept]
            source, table, weights = source_of(take_rows(X, kept)), table[kept], weights[kept]
        weights /= weights.mean()
        rows = rows_of(source, row_keys(table), groups)
        schema, features = learn_schema(source, least_rows=_LEAST_CATEGORY)

        # The core gets regrets and prices from 0 to 1. Halves cannot overflow.
        least = table.min(axis=1)
        regrets = table / 2 - least[:, None] / 2
        scale = regrets.max() or 1
        paid = np.zeros(len(options)) if prices is None else prices
        cheapest, spread = paid.min(), np.ptp(paid) or 1
        found = _core.fit_selection(
            features,
            regrets / scale,
            weights,
            (paid - cheapest) / spread,
            deal(rows, _FOLDS, seed),
            rows.units(),
            None if budget is None else (budget - cheapest) / spread,
            self._options(seed),
            threads,
        )

        def loss_of(regret: Any) -> Any:
            return least @ (weights / len(weights)) + 2 * np.asarray(regret) * scale

        structure = found["tree"]
        tree = Tree(
            structure,
            fitted_schema(schema.keeping(structure.features), structure, features, self.n_jobs),
            options,
        )
        ends = structure.route(features, threads)
        shares = weights / len(weights)
        totals = totals_by_node(tree, ends, np.c_[table * shares[:, None], shares])
        chosen = tree._splits.nodes.values.argmax(axis=1)[ends]
        cost, regret, leaves = map(np.array, zip(*found["path"], strict=True))
        path = {"cost": cheapest + spread * cost, "loss": loss_of(regret), "n_leaves": leaves}
        tried = {"n_leaves": np.array(found["sizes"]), "loss": loss_of(found["held_out"])}
        self.tree_, self.options_, self.prices_ = tree, options, prices
        self.node_losses_ = totals[:, :-1] / totals[:, -1:]
        self.loss_ = float(table[np.arange(len(table)), chosen] @ shares)
        self.cost_ = None if prices is None else float(prices[chosen] @ shares)
        self.cv_results_ = tried if found["sizes"] else None
        self.cost_path_ = None if prices is None else path
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The option for each row, as one of `options_`."""
        return self._fitted_tree().predict(X)

    def apply(self, X: Any) -> NDArray[np.int32]:
        """The node of `tree_` where each row ends."""
        return self._fitted_tree().apply(X)

    def score(self, X: Any, losses: Any, sample_weight: Any = None) -> float:
        """Minus the mean loss of the options chosen, so that higher is better."""
        nodes = self.apply(X)
        names, table = read_losses(losses, len(nodes), index_of(X))
        known = self.options_.tolist()
        given = known if names is None else names.tolist()
        if table.shape[1] != len(known) or set(given) != set(known):
            raise ValueError(f"losses must have the options that fit saw: {known}")
        columns = np.array([given.index(name) for name in known])
        chosen = columns[self.tree_._splits.nodes.values.argmax(axis=1)[nodes]]
        if sample_weight is not None:
            sample_weight = check_weights(sample_weight, "sample_weight", len(nodes))
        return -float(np.average(table[np.arange(len(nodes)), chosen], weights=sample_weight))

    def export_text(self) -> str:
        """The tree, with each leaf's option and loss, beside the best of the other options."""
        check_is_fitted(self)
        return text_of(self)

    @property
    def n_leaves_(self) -> int:
        return self.tree_.n_leaves

    @property
    def n_features_in_(self) -> int:
        return len(self.tree_.schema.names)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        if not self.tree_.schema.named:
            raise AttributeError("X had no column names")
        return np.array(self.tree_.schema.names, dtype=object)

    def _fitted_tree(self) -> Tree:
        if not hasattr(self, "tree_"):  # Far quicker than the check itself.
            check_is_fitted(self)
        return self.tree_

    def _options(self, seed: int) -> dict[str, Any]:
        depth = _UNLIMITED if self.max_depth is None else self.max_depth
        return {
            "max_leaves": check_integer("max_leaves", self.max_leaves, 1),
            "max_depth": check_integer("max_depth", depth, 0, also="None"),
            "min_leaf": check_integer("min_samples_leaf", self.min_samples_leaf, 1),
            "seed": seed,
            "sparing": False,
        }

    def _sketch(self, max_depth: int | None = None) -> "Sketch":
        return diagram_of(self, max_depth)

    def _check_restored(self) -> None:
        check_selection(self)
