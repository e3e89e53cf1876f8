"""The steps of a fit: get rows, find a centre, fill its leaves, and compare it with its teacher."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.consensus import tuning
from combitree.consensus.imputation import impute
from combitree.consensus.leaves import observed, revalued, sparing_rare_classes, with_whole_rows
from combitree.consensus.regions import Regions, Summary
from combitree.consensus.sample import Sample
from combitree.consensus.support import Rival, SplitSupport, support_by_paths, support_on_rows
from combitree.consensus.teacher import AnsweredRows, Teacher
from combitree.tree.nodes import Nodes


@dataclass
class Fit:
    tree: _core.Tree
    distances: NDArray[np.float64]
    support: list[SplitSupport]
    rivals: list[Rival] = field(default_factory=list)
    medoid: int | None = None
    likelihood: tuple[float, float, float, list[int]] | None = None


def fit_on_imputed_rows(sample: Sample, options: dict[str, Any], threads: int) -> Fit:
    (table, shuffled), rows = impute(sample, options["seed"]), sample.all_rows()
    answered, own = sample.answer_rows(table, None, threads), dict(options)
    if options["min_leaf"] > 1:
        own["min_leaf"] = math.ceil(options["min_leaf"] * table.rows / rows)
    # Imputed features are related through the class, as all the trees together would have it. On
    # such rows one site would borrow support from the others.
    fit = fit_on_rows(sample, answered, None, own, AnsweredRows(shuffled, None, threads))
    if fit.medoid is None:
        fit.tree = with_whole_rows(Nodes.of(fit.tree), rows)
    return fit


def fit_by_topology(
    sample: Sample, answered: AnsweredRows | None, y: Any, options: dict[str, Any], threads: int
) -> Fit:
    found = sample.core.consensus(None, options, threads)
    tree, overlay, medoid = found["tree"], found["overlay"], found.get("medoid")
    return Fit(
        tree if medoid is not None and y is None else filled(tree, sample, answered, y),
        overlay["distances"],
        support_by_paths(tree, overlay, sample),
        medoid=medoid,
        likelihood=found.get("likelihood"),
    )


def filled(tree: _core.Tree, sample: Sample, answered: AnsweredRows | None, y: Any) -> _core.Tree:
    """A topology centre, with the values and counts of the rows if there are any."""
    if answered is None:
        return with_whole_rows(Nodes.of(tree), sample.all_rows())
    regions = Regions(tree, answered.table, answered.weights, answered.threads)
    values = _mean_answers(regions, sample.summary(regions, answered), sample, answered.answers)
    nodes = revalued(
        regions, values, None if answered.votes is None else regions.means(answered.votes)
    )
    return (nodes if y is None else observed(regions, nodes, y, sample.classes is not None)).build()


def fit_on_rows(
    teacher: Teacher,
    answered: AnsweredRows,
    y: Any,
    options: dict[str, Any],
    support_on: AnsweredRows | None = None,
) -> Fit:
    metric, classifies = options["metric"], teacher.classes is not None
    by_labels, medoid, gains = metric == "disagreement", None, {}
    if options["method"] == "medoid":
        assert isinstance(teacher, Sample)
        found = teacher.core.consensus(answered.table, options, answered.threads)
        tree, medoid, keeps_values = found["tree"], found["medoid"], True
    else:
        searched = teacher.search(answered, options | {"classifies": classifies})
        tree, gains = searched["tree"], searched["rivals"]
        keeps_values = searched["smoothed"] or by_labels
    regions = Regions(tree, answered.table, answered.weights, answered.threads)
    summary, nodes = teacher.summary(regions, answered, by_labels), regions.nodes
    if medoid is None:
        values = _mean_answers(regions, summary, teacher, None if by_labels else answered.answers)
        if keeps_values:
            values = (
                sparing_rare_classes(nodes.values, values)
                if classifies and not by_labels
                else nodes.values
            )
        votes = None if by_labels or answered.votes is None else regions.means(answered.votes)
        nodes = revalued(regions, values, votes)
    if y is not None:
        nodes = observed(regions, nodes, y, classifies)
    distances = _distances(nodes, regions, summary, metric)
    if support_on is not None:
        regions = Regions(tree, support_on.table, None, answered.threads)
        summary = teacher.summary(regions, support_on, by_labels)
    noise = None if classifies else teacher.noise(answered, y)
    alone = len(teacher.kept) == 1 and not isinstance(teacher, Sample)
    rivals = [Rival(teacher.schema.names[feature], min(gain, 1)) for feature, gain in gains.items()]
    return Fit(
        nodes.build(),
        distances,
        support_on_rows(regions, summary, teacher, noise, alone),
        sorted((r for r in rivals if r.share >= tuning.RIVAL_SHARE), key=lambda r: -r.share),
        medoid,
    )


def _mean_answers(
    regions: Regions, summary: Summary, teacher: Teacher, answers: Any
) -> NDArray[np.float64]:
    if answers is not None:
        return regions.means(answers)
    # About the first member's, so that members that agree give exactly their value.
    first = summary.means[:, 0]
    offsets = np.average(summary.means - first[:, None], axis=1, weights=teacher.weights)
    means = regions.upwards(first + offsets)
    return np.where((regions.nodes.left < 0)[:, None], first + offsets, means)


def _distances(
    nodes: Nodes, regions: Regions, summary: Summary, metric: str
) -> NDArray[np.float64]:
    if metric == "matching":
        assert summary.matching is not None
        return summary.matching
    shares = regions.end_mass / regions.mass[0]
    if metric == "disagreement":
        labels = np.where(nodes.label < 0, nodes.values.argmax(axis=1), nodes.label)
        return np.asarray(shares @ (1 - summary.means[np.arange(len(labels)), :, labels])).clip(
            0, 1
        )
    gaps = np.square(summary.means - nodes.values[:, None]).sum(axis=2)
    return np.asarray(shares @ gaps + summary.scatter.sum(axis=0) / regions.mass[0])
