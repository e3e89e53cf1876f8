"""How far the sample backs each split of a consensus tree.

A tree or model supports a split if its own answers differ between the two sides, in the direction
that the consensus shows, by more than chance would give on as many rows as it was grown on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

from combitree import _core
from combitree.consensus.regions import Regions, Summary, ratio, summed_upwards
from combitree.consensus.teacher import Teacher
from combitree.consensus.tuning import SPLITS_A_FEATURE, SUPPORT_LEVEL
from combitree.tree import Tree
from combitree.tree.nodes import Nodes

_HALF = 0.5 + 1e-12  # Shares are sums of rounded weights.


@dataclass(frozen=True)
class SplitSupport:
    """One split of a consensus tree, and the sample trees that support it.

    node: its number in the tree.
    threshold: its own; None for a split on categories.
    share: the weighted share of the sample that supports it. For one model that is not a sample of
        trees, the share of resamples of X on which it would.
    thresholds: the least, the three quartiles and the greatest of the supporting trees' own
        thresholds for it; None if they have none.
    sites: the sites that support it, if the trees came with names. One with several trees does if
        most of them do.
    """

    node: int
    feature: str
    threshold: float | None
    share: float
    thresholds: tuple[float, ...] | None
    sites: tuple[str, ...]

    @property
    def is_minority(self) -> bool:
        """True unless more than half the sample supports it."""
        return self.share <= _HALF

    def describe(self) -> str:
        words = [f"support {self.share:.0%}" + ", minority" * self.is_minority]
        if self.thresholds and self.thresholds[1] < self.thresholds[3]:
            words.append(
                f"middle half of thresholds {self.thresholds[1]:.4g} to {self.thresholds[3]:.4g}"
            )
        elif self.thresholds and f"{self.thresholds[2]:.4g}" != f"{self.threshold:.4g}":
            words.append(f"most split at {self.thresholds[2]:.4g}")
        return f"[{'; '.join(words)}]"


class Rival(NamedTuple):
    """Another tree within the same limits that is about as good as the consensus.

    feature: what its root splits on.
    share: what it gains over a single leaf, as a share of what the consensus gains.
    """

    feature: str
    share: float


def support_by_paths(
    tree: _core.Tree, overlay: "_core.Overlay", teacher: Teacher
) -> list[SplitSupport]:
    """The topology metric knows no rows, so a tree supports the splits that it makes too."""
    nodes, shape = Nodes.of(tree), (-1, tree.size)
    holds, thresholds = overlay["holds"].reshape(shape).T, overlay["thresholds"].reshape(shape).T
    return _tallied(nodes, holds[nodes.splits] > 0, thresholds[nodes.splits], teacher)


def support_on_rows(
    regions: Regions, summary: Summary, teacher: Teacher, noise: Any, resampled: bool
) -> list[SplitSupport]:
    """`noise` is as Teacher.noise gives it, or None for classes. If `resampled`, a member counts by
    the chance that it would support the split on a resample of the rows."""
    nodes = regions.nodes
    # The consensus chose its splits for their large differences, so the test allows for all that it
    # might have chosen. Sites have rows of their own, and share that advantage between them.
    # A deeper split had the choice of its region too.
    choices = SPLITS_A_FEATURE * max(len(teacher.features), 1) * max(regions.tree.width - 1, 1)
    levels = np.ones(regions.tree.size)
    for node in nodes.splits:
        levels[[nodes.left[node], nodes.right[node]]] = levels[node] + 1
    by_site = np.bincount(_site_codes(teacher), teacher.weights / teacher.weights.sum())
    needed = -ndtri(SUPPORT_LEVEL / (choices * levels[nodes.splits, None]) ** (by_site @ by_site))
    excess = _standard_scores(regions, summary, teacher, noise) - needed
    backing = ndtr(excess) if resampled else excess > 0
    return _tallied(nodes, backing, summary.thresholds[nodes.splits], teacher)


def _standard_scores(
    regions: Regions, summary: Summary, teacher: Teacher, noise: Any
) -> NDArray[np.float64]:
    """(splits, members): each member's difference between the sides, over its standard error."""
    splits, mass = regions.nodes.splits, regions.mass
    left, right = regions.nodes.left[splits], regions.nodes.right[splits]
    means = regions.upwards(summary.means)
    gaps = means[right] - means[left]
    direction = np.average(gaps, axis=1, weights=teacher.weights)[:, None]
    direction = ratio(direction, np.abs(direction).max(axis=2, keepdims=True))
    if noise is None:
        shares = means[splits]
        variance = (shares * direction**2).sum(axis=2) - (shares * direction).sum(axis=2) ** 2
    else:
        offsets = (summary.means - means[0])[..., 0]
        squares = summary.scatter + regions.end_mass[:, None] * offsets**2
        about_root = ratio(summed_upwards(regions.nodes, squares), mass[:, None])
        variance = (about_root - (means - means[0])[..., 0] ** 2)[splits] + noise
    weights = regions.weights
    in_table = len(regions.ends) if weights is None else weights.sum() ** 2 / (weights @ weights)
    balance = ratio(mass[left] / mass[0] * mass[right], mass[left] + mass[right])
    rows = balance[:, None] * np.where(teacher.rows > 0, teacher.rows, in_table)
    # A member whose answers differ only by rounding has no variance to speak of either.
    variance = np.maximum(variance, 1e-20 * np.square(means[splits]).sum(axis=2))
    return ratio((gaps * direction).sum(axis=2) * np.sqrt(rows), np.sqrt(variance))


def _site_codes(teacher: Teacher) -> NDArray[np.intp]:
    places: dict[str, int] = {}
    codes = [places.setdefault(site, len(places)) for site in teacher.sites or [""] * teacher.size]
    return np.array(codes)[teacher.kept]


def _tallied(
    nodes: Nodes, backing: NDArray[Any], thresholds: NDArray[np.float64], teacher: Teacher
) -> list[SplitSupport]:
    """`backing`, from 0 to 1, and `thresholds` are (splits, members)."""
    on_categories, weights = {node for node, _, _ in nodes.sets}, teacher.weights
    sites, codes = list(dict.fromkeys(teacher.sites or ())), _site_codes(teacher)
    halves = _HALF * np.bincount(codes, weights)
    shares = 1 - (1 - backing) @ weights / weights.sum()
    shares[~backing.any(axis=1)] = 0
    spreads = _five_numbers(thresholds, backing * np.isfinite(thresholds) * weights)
    return [
        SplitSupport(
            int(node),
            teacher.schema.names[int(nodes.feature[node])],
            None if node in on_categories else float(nodes.threshold[node]),
            float(share),
            spread,
            tuple(sites[s] for s in np.flatnonzero(np.bincount(codes, own * weights) > halves))
            if sites
            else (),
        )
        for node, own, share, spread in zip(nodes.splits, backing, shares, spreads, strict=True)
    ]


def _five_numbers(
    values: NDArray[np.float64], weights: NDArray[np.float64]
) -> list[tuple[float, ...] | None]:
    """Each row's least, quartiles and greatest, among its values of positive weight."""
    values = np.where(weights > 0, values, np.inf)
    order = values.argsort(axis=1, kind="stable")
    below = np.take_along_axis(weights, order, 1).cumsum(axis=1)
    quartiles = [
        (below < (share - 1e-12) * below[:, -1:]).sum(axis=1) for share in (0, 0.25, 0.5, 0.75)
    ]
    counts = (weights > 0).sum(axis=1)
    at = np.take_along_axis(order, np.column_stack([*quartiles, counts - 1]), 1)
    found = np.take_along_axis(values, at, 1).tolist()
    return [tuple(row) if count else None for row, count in zip(found, counts, strict=True)]


def text_of(tree: Tree, support: Sequence[SplitSupport]) -> str:
    by_node = {split.node: split for split in support}
    return tree.export_text(lambda node: by_node[node].describe())
