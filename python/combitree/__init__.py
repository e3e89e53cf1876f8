"""Many models in, one readable tree out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from combitree import plot as plot
    from combitree.combination.boosted import BoostedCombination as BoostedCombination
    from combitree.combination.boosted import (
        BoostedCombinationRegressor as BoostedCombinationRegressor,
    )
    from combitree.combination.stacking import LocalStackingClassifier as LocalStackingClassifier
    from combitree.combination.stacking import LocalStackingRegressor as LocalStackingRegressor
    from combitree.combination.tree import CombinationTree as CombinationTree
    from combitree.combination.tree import CombinationTreeRegressor as CombinationTreeRegressor
    from combitree.combination.weights import optimal_weights as optimal_weights
    from combitree.consensus.distances import tree_distances as tree_distances
    from combitree.consensus.estimator import ConsensusTree as ConsensusTree
    from combitree.consensus.fidelity import fidelity_path as fidelity_path
    from combitree.consensus.mallows import MallowsModel as MallowsModel
    from combitree.consensus.mixture import MallowsMixture as MallowsMixture
    from combitree.evidence.comparing import compare as compare
    from combitree.evidence.site_counts import site_counts as site_counts
    from combitree.evidence.sites import compare_sites as compare_sites
    from combitree.export.rules import export_rules as export_rules
    from combitree.export.scikit import export_sklearn as export_sklearn
    from combitree.export.sql import export_sql as export_sql
    from combitree.readers import read_trees as read_trees
    from combitree.saving import load as load
    from combitree.saving import save as save
    from combitree.selection.tree import SelectionTree as SelectionTree
    from combitree.tree import Tree as Tree

# Each name is imported on first use, because scikit-learn and matplotlib are slow to import.
_HOMES = {
    "BoostedCombination": "combination.boosted",
    "BoostedCombinationRegressor": "combination.boosted",
    "CombinationTree": "combination.tree",
    "CombinationTreeRegressor": "combination.tree",
    "LocalStackingClassifier": "combination.stacking",
    "LocalStackingRegressor": "combination.stacking",
    "optimal_weights": "combination.weights",
    "Tree": "tree",
    "read_trees": "readers",
    "tree_distances": "consensus.distances",
    "ConsensusTree": "consensus.estimator",
    "fidelity_path": "consensus.fidelity",
    "site_counts": "evidence.site_counts",
    "compare_sites": "evidence.sites",
    "MallowsModel": "consensus.mallows",
    "MallowsMixture": "consensus.mixture",
    "export_rules": "export.rules",
    "export_sklearn": "export.scikit",
    "export_sql": "export.sql",
    "SelectionTree": "selection.tree",
    "compare": "evidence.comparing",
    "load": "saving",
    "save": "saving",
}
__all__ = [*_HOMES, "plot"]


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("combitree.plot")
    if name not in _HOMES:
        raise AttributeError(f"module 'combitree' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"combitree.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
