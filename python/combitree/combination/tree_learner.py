"""The learner of one combination tree."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils import Bunch

from combitree import _core
from combitree.combination.combiner import Combiner, held_out_scores
from combitree.combination.progress import progress_bar
from combitree.combination.text import describe_regions
from combitree.combination.training import Training
from combitree.data.folds import Folds, is_count
from combitree.data.options import check_choice, check_integer, check_number, seed_of, thread_count

if TYPE_CHECKING:
    from combitree.drawing.sketch import Sketch


class TreeLearner(Combiner):
    max_leaves: int
    ccp_alpha: float | str
    max_bins: int | None
    convex: bool

    n_leaves_: int
    shrinkage_: float
    ccp_alpha_: float
    pruning_path_: dict[str, NDArray[Any]]
    features_with_gaps_: list[int]
    region_outcomes_: NDArray[np.float64] | None
    region_losses_: NDArray[np.float64] | None
    split_recurrence_: list[tuple[int, int]] | None

    def apply(self, X: Any) -> NDArray[np.int32]:
        """Each row's region, numbered from 0 as in `export_text`, shape (rows,)."""
        table = self._table(X)
        regions = self.blend_.regions
        number = np.zeros(regions.size, np.int32)
        number[regions.leaves] = np.arange(regions.n_leaves)
        return number.take(regions.route(table, thread_count(self.n_jobs)))

    def cost_complexity_pruning_path(self, X: Any, y: Any, *more: Any, **named: Any) -> Bunch:
        """The subtrees that pruning passes through. Takes `fit`'s arguments; changes nothing here.

        Returns `ccp_alphas`, ascending from 0, and for each its subtree's `n_leaves`, `impurities`
        (mean training loss) and `held_out_losses` (empty if there was no validation).
        """
        return Bunch(**clone(self).fit(X, y, *more, **named).pruning_path_)

    def export_text(self) -> str:
        """Each region's rule, rows, weights, outcome and losses, and how stable the splits are."""
        self._require_fitted()
        return describe_regions(self)

    def _sketch(self, max_depth: int | None = None, label: Any = None) -> "Sketch":
        from combitree.combination.diagram import weights_diagram
        from combitree.combination.view import OutputView

        return weights_diagram(self, max_depth, OutputView(self, label))

    def _learner_options(self) -> dict[str, Any]:
        check_choice("convex", self.convex, (True, False))
        exact, by_cv = self.max_bins is None, self.ccp_alpha == "cv"
        return {
            "max_leaves": check_integer("max_leaves", self.max_leaves, 1),
            "max_bins": 0 if exact else check_integer("max_bins", self.max_bins, 2, 255, "None"),
            "alpha": None if by_cv else check_number("ccp_alpha", self.ccp_alpha, also='"cv"'),
            "convex": bool(self.convex),
        }

    def _learn(
        self, training: Training, options: dict[str, Any]
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        folds = self._folds(training, options)
        with progress_bar(self.verbose, "combination tree", "trees") as report:
            result = _core.grow_tree(training, folds, options, thread_count(self.n_jobs), report)
            if report:
                report(result["steps"])
        leaves, curve = result["blend"].regions.n_leaves, result["held_out_losses"]
        kept = int(np.searchsorted(result["alphas"], result["alpha"], side="right")) - 1
        validated = result["folds"] > 0
        return result, {
            "n_leaves_": leaves,
            "shrinkage_": result["shrinkage"],
            "ccp_alpha_": result["alpha"],
            "features_with_gaps_": sorted(set(result["saw_missing"])),
            "region_outcomes_": result["outcomes"].reshape(leaves, -1),
            "region_losses_": result["region_losses"].reshape(leaves, -1),
            "split_recurrence_": [(n, result["folds"]) for n in result["recurrences"].tolist()]
            if validated
            else None,
            "cv_results_": held_out_scores(training, result, curve[-1], "tree", curve[kept])
            if validated
            else None,
            "pruning_path_": {
                "ccp_alphas": result["alphas"],
                "n_leaves": result["leaves"].astype(np.int64),
                "impurities": result["training_losses"],
                "held_out_losses": curve,
            },
        }

    def _folds(self, training: Training, options: dict[str, Any]) -> Folds:
        """None where they could choose nothing: not the size, the shrinkage, nor the prior."""
        rows = training.rows
        independent = is_count(self.cv) and rows.groups is None and rows.copies is None
        settled = options["loss"] == "brier" and options["shrinkage"] is not None
        alone = rows.groups is not None and not rows.groups.any()
        if options["alpha"] is not None and (
            settled or alone or (independent and rows.count > _core.MOST_ROWS_TO_TUNE)
        ):
            return Folds.none(rows.count)
        return training.folds(self.cv, seed_of(self.random_state))
