"""A shared tree's leaves, pooled over sites from their counts alone."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from combitree.data.labels import LabelIndex, label_text
from combitree.data.options import check_number
from combitree.evidence.site_counts import SiteCounts, fingerprint_of, tree_of
from combitree.evidence.site_pooling import odd_ones, own_intervals, pooled
from combitree.tree import Tree


class SiteValue(NamedTuple):
    """One site's own rate or mean in a leaf, with an interval."""

    rows: int
    value: float
    low: float
    high: float


class PooledLeaf(NamedTuple):
    """outcome: the class whose rate `value` is, or None if it is the mean of y.
    value, low, high: the estimate for the average site, and its interval; NaN if no site has rows.
    i2: the share of the sites' variation that is more than chance.
    sites: the value of each site that has rows here and did not withhold them.
    withheld: the sites that did.
    """

    leaf: int
    rule: str
    outcome: str | None
    rows: int
    value: float
    low: float
    high: float
    i2: float
    sites: dict[str, SiteValue]
    withheld: tuple[str, ...]


@dataclass(frozen=True, repr=False)
class SiteReport:
    """odd_sites: those that differ from the rest by more than their size explains, oddest first."""

    leaves: list[PooledLeaf]
    odd_sites: list[str]
    sites: list[str]
    level: float

    def export_text(self) -> str:
        odd = ", ".join(self.odd_sites) or "none"
        lines = [
            f"{len(self.sites)} sites, with {self.level * 100:g}% intervals",
            f"differing by more than their size explains: {odd}",
        ]
        width = max(map(len, self.sites))
        for leaf in self.leaves:
            what = "mean" if leaf.outcome is None else f"rate of {leaf.outcome}"
            lines += ["", f"leaf {leaf.leaf}: {leaf.rule}"]
            if leaf.rows:
                lines.append(
                    f"  {what} {value_text(leaf, leaf)}; I² {leaf.i2:.0%}; {leaf.rows} rows"
                )
            for site in self.sites:
                own, found = (
                    leaf.sites.get(site),
                    "withheld" if site in leaf.withheld else "no rows",
                )
                if own:
                    found = f"{value_text(own, leaf)}; {own.rows} row{'s' * (own.rows != 1)}"
                lines.append(f"    {site:<{width}}  {found}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        sizes = f"{len(self.leaves)} leaves, {len(self.sites)} sites"
        return f"<SiteReport: {sizes}, odd: {self.odd_sites}>"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.export_text())}</pre>"


def value_text(of: SiteValue | PooledLeaf, leaf: PooledLeaf) -> str:
    form = ".5g" if leaf.outcome is None else ".1%" if leaf.high > 0.01 else ".3%"
    return f"{of.value:{form}} ({of.low:{form}} to {of.high:{form}})"


def compare_sites(
    tree: Any, counts: Mapping[Any, SiteCounts], *, outcome: Any = None, level: float = 0.95
) -> SiteReport:
    """Pool each leaf's rate or mean over the sites, and find the sites that differ.

    tree: the fitted ConsensusTree or Tree that the sites counted by.
    counts: {site: what `site_counts` gave there}.
    outcome: the class whose rate to report. By default the second of two, or with more classes,
        each leaf's own prediction. All classes count in finding odd sites.
    level: of the intervals. Alike sites have an odd one named with chance 1 - level at most.
    """
    tree = tree_of(tree)
    level = check_number("level", level, 0.5, most=0.999999)
    given = _checked(tree, counts)
    names = list(given)
    rows = np.array([each.rows for each in given.values()], np.float64)
    means = np.array([each.means for each in given.values()])
    variances = np.array([e.variances for e in given.values()]) if tree.classes is None else None
    leaves, rules = [], tree._splits.rules()
    for at, (leaf, column) in enumerate(
        zip(tree.structure.leaves, _columns(tree, outcome), strict=True)
    ):
        has = np.flatnonzero(rows[:, at])
        n, values, is_rate = rows[has, at], means[has, at, column], variances is None
        estimate, sites = (np.nan,) * 4, {}
        if len(has):
            if variances is None:
                rate = float(np.average(values, weights=n))
                variance = rate * (1 - rate)
            else:
                variance = n @ variances[has, at] / max(n.sum() - len(n), 1)
            estimate = pooled(n, values, variance, level, is_rate)
            bounds = own_intervals(
                n, values, None if variances is None else variances[has, at], level
            )
            columns = (each.tolist() for each in (has, n.astype(int), values, *bounds))
            sites = {names[site]: SiteValue(*own) for site, *own in zip(*columns, strict=True)}
        label = None if tree.classes is None else label_text(tree.classes[column])
        withheld = tuple(name for name in names if leaf in given[name].withheld)
        leaves.append(
            PooledLeaf(leaf, rules[leaf], label, int(n.sum()), *estimate, sites, withheld)
        )
    odd = [names[site] for site in odd_ones(rows, means, variances, level)]
    return SiteReport(leaves, odd, names, level)


def _checked(tree: Tree, counts: Any) -> dict[str, SiteCounts]:
    if not isinstance(counts, Mapping) or not counts:
        raise TypeError("counts must be a dict of {site: site_counts(tree, X, y)}, with some site")
    fingerprint, shape = fingerprint_of(tree), (tree.n_leaves, tree.structure.width)
    for site, own in counts.items():
        if not isinstance(own, SiteCounts):
            raise TypeError(
                f"counts[{site!r}] must come from site_counts, or from load if it was saved; got "
                f"{type(own).__name__}"
            )
        same_kind = (own.variances is None) != (tree.classes is None)
        if own.fingerprint != fingerprint or own.means.shape != shape or not same_kind:
            raise ValueError(f"site {site!r} counted by another tree; send it this one with save")
    named = {str(site): own for site, own in counts.items()}
    if len(named) < len(counts):
        raise ValueError("counts has two sites whose names read the same; rename one")
    return named


def _columns(tree: Tree, outcome: Any) -> list[int]:
    """For each leaf, the column of the means to report."""
    if tree.classes is None:
        if outcome is not None:
            raise ValueError("outcome names a class, but the tree predicts numbers; leave it out")
        return [0] * tree.n_leaves
    index = LabelIndex(tree.classes, "outcome")
    if outcome is None and len(tree.classes) > 2:
        return [index.find(label) or 0 for label in tree._answers[tree.structure.leaves]]
    if (column := len(tree.classes) - 1 if outcome is None else index.find(outcome)) is None:
        raise ValueError(f"outcome is {outcome!r}, but the classes are {index.texts[:20]}")
    return [column] * tree.n_leaves
