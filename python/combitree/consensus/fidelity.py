"""How near a consensus comes to its model on new rows, for each size of tree."""

import html
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from combitree.consensus.estimator import ConsensusTree
from combitree.consensus.leaves import class_codes
from combitree.consensus.rows import Rows
from combitree.consensus.tuning import ENOUGH_FIDELITY, HELD_OUT_SHARE
from combitree.data.options import check_integer, seed_of, thread_count
from combitree.data.subsets import count_rows, take_rows

_FEWEST_ROWS = 8


class Fidelity(NamedTuple):
    """Of one tree, on the held-out rows. Each `_error` is a standard error.

    explained: the share of the variance in the model's answers that it accounts for.
    agreement: the share of rows that it labels as the model does, or None for regression.
    """

    leaves: int
    explained: float
    explained_error: float
    agreement: float | None
    agreement_error: float | None


@dataclass(frozen=True, repr=False)
class FidelityPath:
    """sizes: a `Fidelity` for each, smallest first. rows: how many were held out.
    suggested: the fewest leaves that gain 95% as much over a single leaf as the best size does.
    """

    sizes: list[Fidelity]
    suggested: int
    rows: int

    def export_text(self) -> str:
        lines = [f"fidelity to the model on {self.rows} held-out rows, with standard errors"]
        for size in self.sizes:
            line = f"{size.leaves:>4} {'leaf:  ' if size.leaves == 1 else 'leaves:'}"
            line += f" explains {size.explained:6.1%} ± {size.explained_error:.1%}"
            if size.agreement is not None:
                line += f", agrees on {size.agreement:6.1%} ± {size.agreement_error:.1%}"
            lines.append(line + "  <- suggested" * (size.leaves == self.suggested))
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<FidelityPath: {len(self.sizes)} sizes, {self.suggested} leaves suggested>"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.export_text())}</pre>"


def fidelity_path(
    model: Any,
    X: Any,
    X_test: Any = None,
    *,
    sizes: Iterable[int] = (2, 3, 4, 6, 8, 12, 16, 24, 32),
    tree_weight: Any = None,
    sample_weight: Any = None,
    **options: Any,
) -> FidelityPath:
    """Fit a consensus of each size, and measure it against the model on rows that it did not see.

    model, X, tree_weight, sample_weight: as in `ConsensusTree.fit`.
    X_test: the rows to measure on, best ones that the model has not seen either. By default a
        random quarter of X is held out, with its weights.
    sizes: the values of `max_leaves` to try.
    options: other parameters of ConsensusTree.
    """
    if "max_leaves" in options or not isinstance(sizes, Iterable):
        raise TypeError("give the values of max_leaves to try as a list, such as sizes=[4, 8, 16]")
    limits = sorted({1, *(check_integer("each of sizes", size, 1) for size in sizes)})
    consensus, rows = ConsensusTree(**options), Rows(X, None, sample_weight)
    if X is None:
        raise ValueError("fidelity is measured on rows, so it needs X")
    rows, test = (
        _held_out(rows, seed_of(consensus.random_state))
        if X_test is None
        else (rows, Rows(X_test, None))
    )
    teacher, answered = consensus._prepare(model, rows, tree_weight)
    answers, labels = teacher.answers_and_labels(test.X, thread_count(consensus.n_jobs))
    weights = np.ones(len(answers)) if test.weights is None else test.weights
    variance = np.square(answers - np.average(answers, 0, weights)).sum(axis=1)
    found: dict[int, Fidelity] = {}
    for limit in limits:
        tree = consensus.set_params(max_leaves=limit)._fit(teacher, answered, rows).tree_
        ends = tree.apply(test.X, n_jobs=consensus.n_jobs)
        gaps = np.square(tree._splits.nodes.values[ends] - answers).sum(axis=1)
        unexplained, error = _ratio_of_means(gaps, variance, weights)
        agreement: tuple[Any, Any] = None, None
        if tree.classes is not None:
            same = class_codes(tree._answers, tree.classes, None)[ends] == labels
            agreement = _ratio_of_means(same, np.ones(len(same)), weights)
        found.setdefault(tree.n_leaves, Fidelity(tree.n_leaves, 1 - unexplained, error, *agreement))
    path = sorted(found.values())
    by_labels = consensus.metric == "disagreement"
    gains = np.array([size.agreement if by_labels else size.explained for size in path])
    gains -= gains[0]
    return FidelityPath(
        path, path[np.argmax(gains >= ENOUGH_FIDELITY * gains.max())].leaves, len(answers)
    )


def _held_out(rows: Rows, seed: int) -> tuple[Rows, Rows]:
    count = count_rows(rows.X)
    if count < _FEWEST_ROWS:
        raise ValueError(f"X has {count} rows, too few to hold some out; give more, or X_test")
    held = np.random.default_rng(seed).permutation(count) < HELD_OUT_SHARE * count
    kept, test = (
        Rows(take_rows(rows.X, at), None, None if rows.weights is None else rows.weights[at])
        for at in (np.flatnonzero(~held), np.flatnonzero(held))
    )
    return kept, test


def _ratio_of_means(
    above: NDArray[Any], below: NDArray[Any], weights: NDArray[Any]
) -> tuple[float, float]:
    """With its standard error, by the delta method. It is 0 if there is nothing below."""
    if (total := weights @ below) == 0:
        return 0.0, 0.0
    value = weights @ above / total
    return float(value), float(np.linalg.norm(weights * (above - value * below)) / total)
