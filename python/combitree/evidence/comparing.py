"""Who is better where."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.alignment import aligned, index_of
from combitree.data.folds import deal, rows_of
from combitree.data.options import check_number, seed_of
from combitree.data.sources import source_of
from combitree.data.subsets import take_rows
from combitree.data.targets import check_weights
from combitree.evidence.comparison import Comparison, RegionResult
from combitree.evidence.finding import find_regions
from combitree.evidence.given import blends_of, leaves_of
from combitree.evidence.intervals import interval
from combitree.evidence.partitions import Leaves, Segments
from combitree.evidence.scoring import Floats, Scoring, read_answers, read_scoring
from combitree.export.models import combiner_in

_BLENDS = ["tree", "global blend"]


def compare(
    X: Any,
    y: Any,
    predictions: Any,
    *,
    regions: Any = None,
    loss: str = "auto",
    sample_weight: Any = None,
    groups: Any = None,
    level: float = 0.95,
    quantiles: Any = None,
    classes: Any = None,
    random_state: Any = None,
) -> Comparison:
    """Find out which model is best in each region, and whether the rows prove it.

    predictions: the models' answers for rows that they were not trained on: a dict by name, a data
        frame with a column a model, or an array of (rows, models, outputs), or for numbers
        (rows, models).
        Outputs are the sorted classes' probabilities, or quantiles. NaN means no answer.
    regions: None finds them on half of the rows and tests them on the rest. Or give a column of X,
        or a fitted tree or stack that has not seen these rows.
    loss: "log_loss", "brier" or "zero_one" for classes; "squared_error", "absolute_error" or
        "quantile" for numbers. "auto" is the first of these, or "quantile" given quantiles.
    sample_weight: how much each row matters. Only the ratios count.
    groups: rows with the same value need not be independent.
    level: the chance that all the report's intervals hold at once, and so every winner is right.
    quantiles: the levels that were predicted.
    classes: all the labels, if y lacks some.
    """
    if not 0 < check_number("level", level, most=1) < 1:
        raise ValueError(f"level must be between 0 and 1, such as 0.95; got {level!r}")
    source, seed = source_of(X), seed_of(random_state)
    if source.rows == 0:
        raise ValueError("X has no rows")
    index = index_of(y if index_of(X) is None else X)
    is_column = isinstance(regions, str | int | np.integer)
    combiner: Any = combiner_in(regions)
    if combiner is not None:
        classes = getattr(combiner, "classes_", None) if classes is None else classes
        quantiles = getattr(combiner, "quantiles_", None) if quantiles is None else quantiles
        if loss == "auto" and not hasattr(combiner, "predict_proba"):
            loss = combiner.loss
    scoring = read_scoring(
        aligned(y, index, "y"), predictions, source.rows, loss, quantiles, classes
    )
    names, answers = read_answers(predictions, scoring, index)
    if combiner is not None and not hasattr(predictions, "keys") and names[0] == "model 0":
        names = combiner.model_names_ if len(combiner.model_names_) == len(names) else names
    losses = scoring.losses(answers)
    weights = check_weights(
        1 if sample_weight is None else sample_weight, "sample_weight", len(losses)
    )
    weights = weights / weights.max()
    sample = rows_of(source, scoring.y, groups)
    units = sample.units()
    tested = (weights > 0) & ~np.isnan(losses).all(axis=1)
    if not tested.any():
        raise ValueError("predictions is NaN in every row that has weight")

    partition: Leaves | Segments
    finders = np.empty(0, np.intp)
    if regions is None:
        finders = np.flatnonzero(tested & (deal(sample, 2, seed) == 1))
        tested[finders] = False
        if not (len(finders) and tested.any()):
            raise ValueError("finding regions needs two or more rows or groups; give regions")
        found = take_rows(X, finders), losses[finders], weights[finders], units[finders]
        partition = Leaves(find_regions(*found, seed), X, is_new=True)
    else:
        partition = Segments.of(source, regions) if is_column else leaves_of(regions, X)

    rules, rows = partition.rules, np.flatnonzero(tested)
    places = partition.apply(X)[rows]
    members = np.split(
        rows[np.argsort(places, kind="stable")],
        np.bincount(places, minlength=len(rules)).cumsum()[:-1],
    )
    # Bonferroni: both ends of each pair of models, in each region and overall, and of the blends.
    lines = len(rules) + (len(rules) > 1)
    tail = (1 - level) / (lines * len(names) * (len(names) - 1) + 2 * (combiner is not None))
    judge = _Judge(scoring, names, answers, losses, weights, units, tail)
    blend = None
    if combiner is not None:
        both = blends_of(combiner, X, predictions)
        blends = _Judge(scoring, _BLENDS, both, scoring.losses(both), weights, units, tail)
        blend = blends.result("all rows", rows)
    return Comparison(
        regions=[judge.result(rule, own) for rule, own in zip(rules, members, strict=True)],
        overall=judge.result("all rows", rows),
        blend=blend,
        models=names,
        loss=scoring.loss,
        classes=scoring.classes,
        level=level,
        finding_rows=len(finders),
        groups=None if groups is None else len(np.unique(units[judge.shared(rows)[0]])),
        partition=partition,
    )


@dataclass(frozen=True)
class _Judge:
    scoring: Scoring
    names: list[str]
    answers: Floats
    losses: Floats
    weights: Floats
    units: NDArray[np.intp]
    tail: float

    def result(self, rule: str, rows: NDArray[np.intp]) -> RegionResult:
        rows, models = self.shared(rows)
        means = dict.fromkeys(self.names, np.nan)
        if not len(rows):
            return RegionResult(rule, 0, np.nan, means, None, np.nan, -np.inf, np.inf)
        shares = self.weights[rows] / self.weights[rows].sum()
        losses = self.losses[rows]
        means |= {self.names[k]: float(shares @ losses[:, k]) for k in models}
        leader, *others = sorted(models, key=lambda k: means[self.names[k]])
        units = np.unique(self.units[rows], return_inverse=True)[1]
        leads = [
            interval(
                losses[:, k] - losses[:, leader],
                shares,
                units,
                self.tail,
                self.scoring.variances(self.answers[rows, k], self.answers[rows, leader]),
            )
            for k in others
        ]
        margin, low, high = np.min(leads, axis=0).tolist() if leads else (np.nan, -np.inf, np.inf)
        winner = self.names[leader] if low > 0 else None
        outcome = self._outcome(rows, shares)
        return RegionResult(rule, len(rows), outcome, means, winner, margin, low, high)

    def shared(self, rows: NDArray[np.intp]) -> tuple[NDArray[np.intp], list[int]]:
        """The models that answered at least half of the rows, and the rows that all those did."""
        answered = ~np.isnan(self.losses[rows])
        models = np.flatnonzero(2 * answered.sum(axis=0) >= len(rows))
        return rows[answered[:, models].all(axis=1) & (len(models) > 0)], models.tolist()

    def _outcome(self, rows: NDArray[np.intp], shares: Floats) -> float | dict[Any, float]:
        y, classes = self.scoring.y[rows], self.scoring.classes
        if classes is None or len(classes) == 2:
            return float(shares @ y)
        rates = np.bincount(y, shares, len(classes))
        return dict(zip(classes.tolist(), rates.tolist(), strict=True))
