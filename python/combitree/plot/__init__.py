"""Pictures of fitted models. Each function takes `ax=`, returns the axes, and never calls show."""

from combitree.plot.cost_curve import cost_path
from combitree.plot.fidelity_curve import fidelity
from combitree.plot.margins import comparison
from combitree.plot.pruning import pruning_path
from combitree.plot.region_map import regions
from combitree.plot.sample_map import tree_map
from combitree.plot.site_forest import sites
from combitree.plot.tree_diagram import tree
from combitree.plot.weight_table import weights

__all__ = [
    "comparison",
    "cost_path",
    "fidelity",
    "pruning_path",
    "regions",
    "sites",
    "tree",
    "tree_map",
    "weights",
]
