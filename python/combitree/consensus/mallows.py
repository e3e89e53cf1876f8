"""The Mallows distribution over trees."""

import math
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.consensus.alignment import align
from combitree.consensus.options import MALLOWS_DEPTH, tree_space_of
from combitree.consensus.sample import Sample
from combitree.consensus.sources import trees_in
from combitree.data.options import check_integer, check_number, seed_of, thread_count
from combitree.data.schema import Schema
from combitree.readers.naming import as_names
from combitree.tree import Tree

if TYPE_CHECKING:
    from combitree.drawing.sketch import Sketch


class MallowsModel:
    """P(tree) = exp(-tau · d(tree, center)) / normaliser, under the topology metric.

    center: one tree, as anything that `read_trees` takes.
    tau: the precision. At 0 all trees are equally likely, and at infinity only the centre occurs.
    features: what trees may split on: names, or a count of the centre's first columns. By default,
        all of its columns.
    max_depth: their most levels of splits. Deeper splits are ignored, in the centre too.
    depth_weights: as in `tree_distances`.
    """

    def __init__(
        self,
        center: Any,
        tau: float,
        features: int | Iterable[str] | None = None,
        max_depth: int = MALLOWS_DEPTH,
        *,
        depth_weights: Any = None,
    ) -> None:
        trees = trees_in(center)
        if len(trees) != 1:
            raise ValueError(f"center must be one tree; got {len(trees)}")
        self.center = trees[0]
        self.tau = tau if tau == math.inf else check_number("tau", tau, also="math.inf")
        self.features = _feature_names(features, self.center.schema)
        self.max_depth = max_depth
        self.depth_weights = depth_weights
        self._compiled()  # So that bad arguments are refused here.

    @property
    def log_normalizer(self) -> float:
        return self._compiled()[0].log_normaliser

    @property
    def mean_distance(self) -> float:
        """The expected distance from a drawn tree to the centre."""
        return self._compiled()[0].mean_distance

    def log_prob(self, trees: Any) -> NDArray[np.float64]:
        """Each tree's log probability; -inf if it splits on a feature outside `features`."""
        model, center, topology = self._compiled()
        sample = Sample([center, *trees_in(trees)])
        structures, names = sample.aligned.structures, sample.aligned.frame.schema.names
        distances = sample.core.overlay_by_paths(structures[0], topology)["distances"][1:]
        logs = -np.where(distances > 0, self.tau, 0) * distances - model.log_normaliser
        allowed = set(self.features)
        if outside := {index for index, name in enumerate(names) if name not in allowed}:
            used = (_core.split_features(tree, topology["max_depth"]) for tree in structures[1:])
            logs[[not outside.isdisjoint(features) for features in used]] = -np.inf
        return logs

    def sample(self, n: int = 1, random_state: Any = None, n_jobs: int | None = None) -> list[Tree]:
        """Draw `n` trees, exactly and independently.

        The model says only which features a tree splits on. A split that the centre lacks gets an
        arbitrary threshold, and both its sides keep the value above it.
        """
        model, center, _ = self._compiled()
        drawn = model.sample(check_integer("n", n, 0), seed_of(random_state), thread_count(n_jobs))
        return [replace(center, structure=tree) for tree in drawn]

    def __repr__(self) -> str:
        return (
            f"<MallowsModel: tau {self.tau:.4g} about {self.center.n_leaves} leaves, on "
            f"{len(self.features)} features up to depth {self.max_depth}>"
        )

    def _repr_html_(self) -> str:
        from combitree.drawing.notebook import image, page

        return page(self, image(self._sketch()))

    def _sketch(self, max_depth: int | None = None) -> "Sketch":
        return self.center._sketch(max_depth)

    def _compiled(self) -> tuple[_core.Mallows, Tree, dict[str, Any]]:
        """The core's model, its centre with a column for every feature, and its metric."""
        topology = tree_space_of(self.depth_weights, self.max_depth)
        center = align([self.center]).frame
        schema = replace(
            center.schema, names=(*dict.fromkeys(center.schema.names + self.features),)
        )
        place = {name: index for index, name in enumerate(schema.names)}
        categories = {place[f]: len(schema.categories.get(place[f], ())) for f in self.features}
        model = _core.Mallows(center.structure, self.tau, categories, topology)
        return model, replace(center, schema=schema), topology


def _feature_names(features: Any, schema: Schema) -> tuple[str, ...]:
    if features is None:
        return schema.names
    if isinstance(features, Integral):
        return schema.names[: check_integer("features", features, 0, len(schema.names), "names")]
    names = as_names(features, "features")
    if not schema.named and (unknown := sorted(set(names) - set(schema.names))):
        raise ValueError(
            f"features has {unknown[0]!r}, but center was fitted on an array, whose columns are "
            f"x0 to x{len(schema.names) - 1}; name them with read_trees(center, feature_names=...)"
        )
    return names
