"""A sample of trees, made ready for the core."""

from copy import copy
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.consensus.alignment import align
from combitree.consensus.classes import known_classes, pooled_shares
from combitree.consensus.regions import Regions, Summary
from combitree.consensus.sources import Sources, trees_in
from combitree.consensus.teacher import AnsweredRows, Teacher
from combitree.consensus.tuning import MOST_AUTO_LEAVES
from combitree.readers.estimators import leaf_variance
from combitree.tree import Tree
from combitree.tree.nodes import Nodes


class Sample(Teacher):
    """Aligned trees.

    origins: a number for each tree, the same for those grown on one set of rows: a site's, or else
        a forest's.
    """

    def __init__(self, trees: Any, tree_weight: Any = None) -> None:
        sources = trees if isinstance(trees, Sources) else Sources(trees, needs_labels=False)
        groups = [trees_in(source) for source in sources.each]
        if not all(groups):
            raise ValueError("trees holds no tree, or a site with none; give at least one")
        given, sizes = [tree for group in groups for tree in group], [len(g) for g in groups]
        rows = np.array([_core.root_count(tree.structure) for tree in given])
        self._enrol(sources, sizes, tree_weight, rows, np.array([tree.weight for tree in given]))
        self._sources, self._sizes = sources, sizes
        self.aligned = align([given[index] for index in self.kept])
        self.structures = self.aligned.structures
        self.schema, self.classes = self.aligned.frame.schema, self.aligned.frame.classes
        self.core = _core.Sample(self.structures, self.weights, self.classes is not None)
        self.features = self.core.features
        places: dict[Any, int] = {}
        keys = self.sites or [id(tree.schema) for tree in given]
        self.origins = np.array([places.setdefault(keys[at], len(places)) for at in self.kept])

    def reweighted(self, weights: NDArray[np.float64]) -> Self:
        other = copy(self)
        vars(other).pop("labelled", None)
        other.weights = np.maximum(weights, 1e-200)
        other.core = _core.Sample(self.structures, other.weights, self.classes is not None)
        return other

    def tree(self, structure: _core.Tree) -> Tree:
        return self.aligned.tree(structure)

    def table(self, X: Any) -> _core.Table:
        return self.schema.table(self.aligned.frame.rows_of(X), self.features)

    def all_rows(self) -> int:
        """Those of all the sites or forests together, or 0 if some do not tell."""
        return round(self._by_origin(self.rows).sum()) if self.rows.all() else 0

    def usual_leaves(self) -> int:
        sizes = np.array([structure.n_leaves for structure in self.structures])
        order = sizes.argsort()
        weights = self.weights[order, None]
        if self.classes is not None:  # Trees that lack a class have no leaves to spend on it.
            weights = weights * (_core.root_values(self.structures)[order] > 0)
        below = weights.cumsum(axis=0)[:, weights.any(axis=0)]
        medians = sizes[order[np.argmax(below > below[-1] * (0.5 + 1e-12), axis=0)]]
        return int(min(medians.max(initial=1), MOST_AUTO_LEAVES))

    @cached_property
    def labelled(self) -> _core.Sample:
        """The same trees, with a share of 1 for each node's label."""
        nodes = Nodes.of(*self.structures)
        labels = np.where(nodes.label < 0, nodes.values.argmax(axis=1), nodes.label)
        nodes.values = (labels[:, None] == np.arange(nodes.values.shape[1])).astype(np.float64)
        return _core.Sample(nodes.build_each([s.size for s in self.structures]), self.weights, True)

    def answer_rows(self, table: _core.Table, weights: Any, threads: int) -> AnsweredRows:
        self.core.keep_routes(table, threads)
        if self.classes is None:
            return AnsweredRows(table, weights, threads)
        votes = self.labelled.means(table, threads) if self.core.has_own_labels() else None
        return AnsweredRows(table, weights, threads, self._pooled_by_class(table, threads), votes)

    def search(self, answered: AnsweredRows, options: dict[str, Any]) -> "_core.Searched":
        core, answers = self.core, answered.answers
        if options["metric"] == "disagreement" and answered.votes is not None:
            core, answers = self.labelled, None
        return _core.search_centre(
            core, answered.table, answers, None, answered.weights, options, answered.threads
        )

    def summary(self, regions: Regions, answered: AnsweredRows, by_labels: bool = False) -> Summary:
        found = (self.labelled if by_labels else self.core).overlay_on_rows(
            regions.tree, regions.ends, answered.table, answered.weights, answered.threads
        )
        shape = len(self.kept), regions.tree.size
        return Summary(
            found["means"].reshape(*shape, -1).swapaxes(0, 1),
            found["scatter"].reshape(shape).T,
            found["thresholds"].reshape(shape).T,
            found["distances"],
        )

    def answers_and_labels(
        self, X: Any, threads: int
    ) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        answered = self.answer_rows(self.table(X), None, threads)
        answers = (
            self.core.means(answered.table, threads)
            if answered.answers is None
            else answered.answers
        )
        return answers, (answers if answered.votes is None else answered.votes).argmax(axis=1)

    def noise(self, answered: AnsweredRows, y: NDArray[Any] | None) -> NDArray[np.float64]:
        known = np.repeat([leaf_variance(each) for each in self._sources.each], self._sizes)
        unknown = np.isnan(known)[self.kept]
        rest = 0.0
        if y is not None and unknown.any():
            gaps = y - self.core.means(answered.table, answered.threads)[:, 0]
            rest = float(np.average(gaps**2, weights=answered.weights))
        return np.where(unknown, rest, known[self.kept])

    def _by_origin(self, values: NDArray[Any]) -> NDArray[np.float64]:
        return np.bincount(self.origins, values) / np.bincount(self.origins)

    def _pooled_by_class(self, table: _core.Table, threads: int) -> NDArray[np.float64] | None:
        """None if every source knows every class, so that the plain mean is right."""
        if not self.origins.any():
            return None
        seen = _core.root_values(self.structures)
        if seen.all():
            return None
        for tree in np.flatnonzero(self.rows == 0):  # Its root's shares may not be a mean.
            seen[tree] = Nodes.of(self.structures[tree]).values.mean(axis=0)
        shares = np.column_stack([self._by_origin(column) for column in seen.T])
        known = known_classes(shares, self._by_origin(self.rows))
        if known.all():
            return None
        kinds, kind_of = np.unique(known, axis=0, return_inverse=True)
        members = [np.flatnonzero(kind_of.ravel()[self.origins] == k) for k in range(len(kinds))]
        _core.require_memory(8.0 * (len(kinds) + 3) * table.rows * len(seen.T), "pooling classes")
        cores = (
            _core.Sample([self.structures[t] for t in m], self.weights[m], True) for m in members
        )
        answers = [core.means(table, threads) for core in cores]
        return pooled_shares(answers, np.array([self.weights[m].sum() for m in members]), kinds)
