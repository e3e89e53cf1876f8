"""How far the sample backs each split of a consensus tree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.consensus.sample import Sample
from combitree.tree import Tree
from combitree.tree.nodes import Nodes

_HALF = 0.5 + 1e-12  # Shares are sums of rounded weights.


@dataclass(frozen=True)
class SplitSupport:
    """One split of a consensus tree, and the sample trees that agree with it.

    node: its number in the tree.
    threshold: its own; None for a split on categories.
    share: the weighted share of the sample that agrees with it.
    thresholds: the least, the three quartiles and the greatest of the agreeing trees' own
        thresholds for it; None if they have none.
    sites: the sites that agree, if the trees came with names. A site with several trees agrees if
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
        """True unless more than half the sample agrees."""
        return self.share <= _HALF

    def describe(self) -> str:
        words = [f"support {self.share:.0%}" + ", minority" * self.is_minority]
        if self.thresholds and self.thresholds[0] < self.thresholds[-1]:
            words.append(
                f"middle half of thresholds {self.thresholds[1]:.4g} to {self.thresholds[3]:.4g}"
            )
        return f"[{'; '.join(words)}]"


def support_of(
    found: "_core.Centre", sample: Sample, weights: NDArray[np.float64]
) -> list[SplitSupport]:
    nodes, names = Nodes.of(found["tree"]), sample.aligned.frame.schema.names
    on_categories = {node for node, _, _ in nodes.sets}
    sites = {site: code for code, site in enumerate(dict.fromkeys(sample.sites or ()))}
    codes = np.array([sites[site] for site in sample.sites])[sample.kept] if sample.sites else None

    def agreeing(trees: NDArray[np.int32]) -> tuple[str, ...]:
        if codes is None:
            return ()
        backing = np.bincount(codes[trees], weights[trees], len(sites))
        most = backing > _HALF * np.bincount(codes, weights, len(sites))
        return tuple(site for site, agrees in zip(sites, most, strict=True) if agrees)

    return [
        SplitSupport(
            node,
            names[int(nodes.feature[node])],
            None if node in on_categories else float(nodes.threshold[node]),
            share,
            tuple(thresholds) if thresholds else None,
            agreeing(trees),
        )
        for node, share, trees, thresholds in found["support"]
    ]


def text_of(tree: Tree, support: Sequence[SplitSupport]) -> str:
    by_node = {split.node: split for split in support}
    return tree.export_text(lambda node: by_node[node].describe())
