"""A sample of trees, laid out by their distances."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh
from sklearn.preprocessing import KernelCenterer
from sklearn.utils.validation import check_is_fitted

from combitree.consensus.distances import tree_distances
from combitree.consensus.estimator import ConsensusTree
from combitree.consensus.mixture import MallowsMixture
from combitree.consensus.sample import Sample
from combitree.consensus.sources import trees_in
from combitree.drawing import style
from combitree.drawing.charts import Entry, chart, finish, symbol
from combitree.tree import Tree

MOST_TREES = 5000


def tree_map(
    trees: Any,
    model: Any = None,
    *,
    metric: str | None = None,
    X: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each tree as a point, near those that are like it. Points that coincide are merged into
    a larger one, or if their colours differ, set in a ring about their place.

    trees: anything that `ConsensusTree.fit` takes; at most 5,000. Sites get their own colours.
    model: a ConsensusTree or MallowsMixture of these trees. Its centres are drawn as stars, and a
        mixture colours the trees by component.
    metric, X: as in `tree_distances`. By default "topology", or with X the model's own metric.
    """
    sample = trees_in(trees)
    if len(sample) > MOST_TREES:
        raise ValueError(
            f"trees has {len(sample)} trees, and the limit is {MOST_TREES}; sample them"
        )
    centres, names, groups = _groups(trees if hasattr(trees, "keys") else sample, model)
    metric = metric or ("topology" if X is None else getattr(model, "metric_", "topology"))
    depths: dict[str, Any] = {}
    if model is not None and metric == "topology":
        depths = {
            "depth_weights": model.depth_weights,
            "max_depth": model.max_depth_ or model.max_depth,
        }
    points, kept = _laid_out(tree_distances([*sample, *centres], metric, X, **depths))

    ax = chart(ax)
    entries: list[Entry] = []
    spots = (points / (np.abs(points).max() or 1)).round(6) + 0.0
    spots, centre_spots = np.split(spots, [len(sample)])
    groups = np.where(groups < 0, -1, np.minimum(groups, style.MOST_GROUPS))
    if len(names) > style.MOST_GROUPS + 1:
        names[style.MOST_GROUPS :] = [f"{len(names) - style.MOST_GROUPS} others"]
    _, first, counts = np.unique(
        np.c_[groups, spots], axis=0, return_index=True, return_counts=True
    )
    areas = np.maximum(counts * min(22, 900 / counts.max()), 8)
    shifts = _rings(spots[first], areas, centre_spots)
    for group in np.unique(groups):
        own, colour = groups[first] == group, style.group_colour(group) if group >= 0 else "white"
        marker = style.MARKERS[group]
        for shift in np.unique(shifts[own], axis=0):
            at = own & (shifts == shift).all(axis=1)
            x, y = points[first[at]].T
            drawn = ax.scatter(
                x,
                y,
                areas[at],
                colour,
                marker=marker,
                alpha=0.75,
                edgecolors=style.INK,
                linewidths=0.3,
            )
            if shift.any():
                moved = ScaledTranslation(shift[0] / 72, shift[1] / 72, ax.figure.dpi_scale_trans)
                drawn.set_offset_transform(ax.transData + moved)
        name = style.shortened(names[group]) if group >= 0 else "weight zero"
        entries.append((symbol(marker, colour), name))
    for index, (x, y) in enumerate(points[len(sample) :]):
        colour = style.group_colour(index) if isinstance(model, MallowsMixture) else "white"
        ax.scatter(x, y, 240, colour, marker="*", edgecolors=style.INK, linewidths=0.9, zorder=3)
    if centres:
        entries.append((symbol("*", "white", 13), "centre"))
    note = f"the largest point\nis {counts.max()} trees" if counts.max() > 1 else ""
    ax.margins(0.1)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set(xticks=[], yticks=[])
    across = f"first axis: {kept[0]:.0%} of {metric} distance"
    return finish(ax, across, f"second axis: {kept[1]:.0%}", entries, note)


def _rings(spots: NDArray[Any], areas: NDArray[Any], centres: NDArray[Any]) -> NDArray[np.float64]:
    """How many points to move each marker, so that none hides another or lies under a star."""
    shifts = np.zeros((len(spots), 2))
    places, place_of, counts = np.unique(spots, axis=0, return_inverse=True, return_counts=True)
    starred = (places[:, None] == centres).all(axis=2).any(axis=1)
    for place in np.flatnonzero((counts > 1) | starred):
        at = np.flatnonzero(place_of.ravel() == place)
        width = np.sqrt(areas[at].max())
        radius = max(0.25 * width * (len(at) + 1), (9 + width / 2) * starred[place])
        angles = 2 * np.pi * np.arange(len(at)) / len(at)
        shifts[at] = radius * np.c_[np.cos(angles), np.sin(angles)]
    return shifts


def _groups(trees: Any, model: Any) -> tuple[list[Tree], list[str], NDArray[np.intp]]:
    """The centres, the groups' names, and each tree's group."""
    sample, centres = Sample(trees), []
    if model is not None:
        if not isinstance(model, ConsensusTree | MallowsMixture):
            raise TypeError(
                f"model must be a ConsensusTree or a MallowsMixture; got {type(model).__name__}"
            )
        check_is_fitted(model)
        seen = len(model.labels_ if isinstance(model, MallowsMixture) else model.distances_)
        if seen != sample.size:
            raise ValueError(f"trees has {sample.size} trees, but model was fitted to {seen}")
        if isinstance(model, MallowsMixture):
            names = [f"component {k} ({weight:.0%})" for k, weight in enumerate(model.weights_)]
            return model.centers_, names, model.labels_
        centres = [model.tree_]
    sites = sample.sites or ["trees"] * sample.size
    place = {site: index for index, site in enumerate(dict.fromkeys(sites))}
    return centres, list(place), np.array([place[site] for site in sites])


def _laid_out(distances: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Classical scaling: the points, and each axis's share of the mean distance.

    All the metrics are squared Euclidean distances already, so this is an exact projection.
    """
    size = len(distances)
    if not distances.any():
        return np.zeros((size, 2)), np.zeros(2)
    gram = KernelCenterer().fit_transform(-distances / 2)
    if size > 200:
        spreads, axes = eigsh(gram, 2, which="LA", v0=np.random.default_rng(0).random(size))
    else:
        spreads, axes = np.linalg.eigh(gram)
    spreads, axes = spreads[:-3:-1].clip(min=0), axes[:, :-3:-1]
    axes = axes * np.sign(
        axes[np.abs(axes).argmax(axis=0), [0, 1]]
    )  # The solver's signs are arbitrary.
    return axes * np.sqrt(spreads), spreads / np.trace(gram)
