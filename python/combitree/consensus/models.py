"""Models that are known only by their answers for rows."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.consensus import tuning
from combitree.consensus.alignment import common_classes
from combitree.consensus.answers import Answerer
from combitree.consensus.classes import known_classes, pooled_shares
from combitree.consensus.mixed_rows import donors_of, mixed_rows
from combitree.consensus.regions import Regions, Summary
from combitree.consensus.sample import Sample
from combitree.consensus.sources import Sources
from combitree.consensus.teacher import AnsweredRows, Teacher
from combitree.data.cells import UnusableColumnError
from combitree.data.labels import LabelIndex
from combitree.data.schema import learn_schema
from combitree.data.sources import Source, source_of
from combitree.readers.estimators import is_mean_of_trees
from combitree.readers.naming import spread_columns
from combitree.tree import Tree


def is_opaque(source: Any) -> bool:
    """True for a model whose answers are not simply the mean of trees on the columns of X."""
    if isinstance(source, Tree | str | PathLike | list | Mapping):
        return False
    answers = callable(source) or hasattr(source, "predict") or hasattr(source, "predict_proba")
    return answers and not is_mean_of_trees(source)


class Models(Teacher):
    def __init__(self, sources: Sources, tree_weight: Any, X: Any, by_labels: bool) -> None:
        count = len(sources.each)
        self._enrol(sources, [1] * count, tree_weight, np.zeros(count))
        self._X, self._by_labels, source = X, by_labels, source_of(X)
        self._rows = source.rows
        self._asked: tuple[Any, NDArray[np.float64]] = None, np.empty(0)
        models = (sources.each[index] for index in self.kept)
        self._members = [Answerer(m if is_opaque(m) else _Forest(m), X) for m in models]
        self.classes = common_classes([member.classes for member in self._members])
        if self.classes is not None:
            index = LabelIndex(self.classes, "a model")
            self._places = [np.array([*map(index.find, m.classes)]) for m in self._members]
            seen = self._widened([np.ones((1, len(places))) for places in self._places])
            self._known = known_classes(np.vstack(seen), self.rows)
        self._values = self._widened([member.values for member in self._members])
        self.features = self._heeded(source)
        self.schema, self.table = learn_schema(source, self.features, tuning.LEAST_CATEGORY_ROWS)

    def tree(self, structure: _core.Tree) -> Tree:
        return Tree(structure, self.schema.keeping(structure.features), self.classes)

    def usual_leaves(self) -> int:
        return tuning.MOST_AUTO_LEAVES

    def answer_rows(self, weights: Any, threads: int) -> AnsweredRows:
        votes = self._pooled(self._labels()) if self._has_own_labels() else None
        return AnsweredRows(self.table, weights, threads, self._pooled(self._values), votes)

    def search(self, answered: AnsweredRows, options: dict[str, Any]) -> "_core.Searched":
        by_votes = self._by_labels and answered.votes is not None
        answers = answered.votes if by_votes else answered.answers
        assert answers is not None

        def ask(columns: dict[int, NDArray[np.float64]], rows: int) -> NDArray[np.float64]:
            if self._asked[0] == (key := (options["seed"], rows, *columns)):
                return self._asked[1]  # A fit of another size has the same synthetic rows.
            base = np.arange(rows - self._rows) % self._rows
            donors = {feature: donors_of(cells, base) for feature, cells in columns.items()}
            try:
                found = self.answer(mixed_rows(self._X, base, donors), by_votes)
            except Exception as error:
                error.add_note("The model failed on rows mixed from those of X. Set smooth=False.")
                raise
            found = np.where(np.isfinite(found).all(axis=1, keepdims=True), found, answers[base])
            self._asked = key, found
            return found

        return _core.search_centre(
            None, answered.table, answers, ask, answered.weights, options, answered.threads
        )

    def answer(self, X: Any, by_labels: bool = False) -> NDArray[np.float64]:
        return self._pooled(self._widened([m.answer(X, by_labels) for m in self._members]))

    def summary(self, regions: Regions, answered: AnsweredRows, by_labels: bool = False) -> Summary:
        each = self._labels() if by_labels else self._values
        means = [regions.end_means(values) for values in each]
        scatter = np.column_stack(
            [
                regions.totals(np.square(values - mean[regions.ends]).sum(axis=1))
                for values, mean in zip(each, means, strict=True)
            ]
        )
        return Summary(np.stack(means, axis=1), scatter, np.full(scatter.shape, np.nan))

    def answers_and_labels(
        self, X: Any, threads: int
    ) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
        answers = self.answer(X)
        return answers, (self.answer(X, True) if self._has_own_labels() else answers).argmax(axis=1)

    def noise(self, answered: AnsweredRows, y: NDArray[Any] | None) -> NDArray[np.float64]:
        if y is None:
            return np.zeros(len(self.kept))
        return np.array(
            [np.average((y - v[:, 0]) ** 2, weights=answered.weights) for v in self._values]
        )

    def _has_own_labels(self) -> bool:
        return any(member.has_own_labels for member in self._members)

    def _labels(self) -> list[NDArray[np.float64]]:
        return self._widened([member.labels for member in self._members])

    def _widened(self, answers: list[NDArray[np.float64]]) -> list[NDArray[np.float64]]:
        if self.classes is None or len(answers) == 1:
            return answers
        pairs = zip(answers, self._places, strict=True)
        return [spread_columns(own, places, len(self.classes)) for own, places in pairs]

    def _pooled(self, answers: list[NDArray[np.float64]]) -> NDArray[np.float64]:
        if len(answers) == 1:
            return answers[0]
        if self.classes is None:
            return np.asarray(np.average(answers, axis=0, weights=self.weights))
        return pooled_shares(answers, self.weights, self._known)

    def _heeded(self, source: Source) -> list[int]:
        """The columns that move an answer when they are shuffled. A tree on the others, such as an
        id that a Pipeline drops, would misreport the model however well it fitted."""
        usable = [j for j in range(source.width) if hasattr(self._X, "tocsr") or _usable(source, j)]
        if not 1 < len(usable) <= tuning.MOST_PROBED:
            return usable
        rng = np.random.default_rng(0)
        # Rows with extreme answers show the columns that matter only for a rare outcome.
        ranked = np.abs(self._values[0] - self._values[0].mean(axis=0)).sum(axis=1).argsort()
        probe = np.r_[
            ranked[-tuning.PROBE_ROWS // 4 :], rng.integers(source.rows, size=tuning.PROBE_ROWS)
        ]
        base = np.tile(probe, len(usable) + 1)
        block = np.arange(len(base)) // len(probe)
        others = np.resize(rng.permutation(probe), len(base))
        donors = {j: np.where(block == at, others, base) for at, j in enumerate(usable)}
        try:
            found = self.answer(mixed_rows(self._X, base, donors))
        except ValueError:  # It refuses rows whose cells contradict each other.
            return usable
        *shuffled, plain = found.reshape(len(usable) + 1, -1)
        rounding = 1e-6 * np.ptp(self._values[0], axis=0).max()
        return [
            j
            for j, own in zip(usable, shuffled, strict=True)
            if not np.abs(own - plain).max() <= rounding
        ]


def _usable(source: Source, column: int) -> bool:
    try:
        source.column(column)
    except UnusableColumnError:
        return False
    return True


class _Forest:
    """Trees among opaque models, as one more such model."""

    def __init__(self, source: Any) -> None:
        self._sample = Sample(source)
        self.classes_ = self._sample.classes

    def predict(self, X: Any) -> NDArray[np.float64]:
        return self._sample.core.means(self._sample.table(X), 1)
