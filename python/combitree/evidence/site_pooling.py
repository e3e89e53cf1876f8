"""Meta-analysis of sites' means, of which a class's rate is one kind."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from combitree.consensus.regions import ratio

Floats = NDArray[np.float64]
_FEWEST_FOR_NORMAL = 30  # The mean of fewer skewed values is too far from normal for a tail test.


class Pooled(NamedTuple):
    value: float
    low: float
    high: float
    i2: float


def pooled(rows: Floats, means: Floats, variance: float, level: float, is_rate: bool) -> Pooled:
    """DerSimonian and Laird's random-effects mean of sites that all have rows.

    One row's `variance` is common to all sites. Their own would give infinite weight to a site that
    saw no event.
    """
    degrees, fixed = len(rows) - 1, np.average(means, weights=rows)
    between, scatter = 0.0, float(rows @ (means - fixed) ** 2)  # Cochran's Q times the variance.
    excess = scatter - degrees * variance
    if degrees and excess > 1e-24 * fixed**2 * rows.sum():
        between = excess / (rows.sum() - rows @ rows / rows.sum())
    if between == 0:
        weights, error, freedom = rows, variance / rows.sum(), np.inf
    else:
        weights = 1 / (variance / rows + between)
        error = 1 / weights.sum()
        # Satterthwaite's, since the part of the error that lies between sites rests on few of them.
        freedom = degrees / (between * (weights @ weights) * error) ** 2
    value = float(np.average(means, weights=weights))
    if not is_rate:
        freedom = min(freedom, rows.sum() - 1)
    quantile = float(special.stdtrit(min(freedom, 1e9), (1 + level) / 2))
    if is_rate:
        low, high = wilson(value, variance / error if error else rows.sum(), quantile)
    else:
        low, high = value - quantile * error**0.5, value + quantile * error**0.5
    return Pooled(value, float(low), float(high), excess / scatter if between else 0.0)


def own_intervals(
    rows: Floats, means: Floats, variances: Floats | None, level: float
) -> tuple[Floats, Floats]:
    """Each site's: Wilson's for rates, which have no `variances`, and else Student's."""
    if variances is None:
        return wilson(means, rows, special.ndtri((1 + level) / 2))
    reach = special.stdtrit(rows - 1, (1 + level) / 2) * np.sqrt(ratio(variances, rows - 1))
    return means - reach, means + reach


def wilson(rate: Any, rows: Any, quantile: float) -> tuple[Any, Any]:
    pull = quantile**2 / rows
    reach = (pull * rate * (1 - rate) + pull**2 / 4) ** 0.5
    low, high = ((rate + pull / 2 + sign * reach) / (1 + pull) for sign in (-1, 1))
    return np.minimum(np.maximum(low, 0), rate), np.minimum(np.maximum(high, rate), 1)


def odd_ones(rows: Floats, means: Floats, variances: Floats | None, level: float) -> list[int]:
    """The sites that differ from the rest by more than their size explains, the oddest first.

    rows, variances: (sites, leaves). means: (sites, leaves, width). Each that is found is set aside
    before the others are tested again, so that it cannot make them look odd.
    """
    odd: list[int] = []
    rest = np.flatnonzero(rows.any(axis=1)).tolist()
    while len(rest) > 1:
        logs = _log_p_values(
            rows[rest], means[rest], None if variances is None else variances[rest]
        )
        if len(rest) == 2:  # One comparison, which cannot tell which of the two is the odd one.
            return odd + rest * bool(logs.min() < np.log(1 - level))
        if logs.min() >= np.log((1 - level) / len(rest)):
            break
        odd.append(rest.pop(int(logs.argmin())))
    return odd


def _log_p_values(rows: Floats, means: Floats, variances: Floats | None) -> Floats:
    """Each site against the rest: Mantel and Haenszel's test of a shift in all leaves, and a test
    of each leaf alone, with half the level each."""
    if variances is None and means.shape[2] == 2:
        means = means[..., 1:]
    own, total = rows[..., None], rows.sum(axis=0)[:, None]
    overall = ratio((own * means).sum(axis=0), total)
    if variances is None:
        spread = overall * (1 - overall)
    else:
        spread = ratio((own * (variances[..., None] + (means - overall) ** 2)).sum(axis=0), total)
        spread = np.maximum(spread, 1e-24 * overall**2)
    surplus, variance = own * (means - overall), spread * ratio(own * (total - own), total - 1)
    shift = np.abs(surplus.sum(axis=1)) - 0.5 * (variances is None)
    in_all = special.log_ndtr(-ratio(shift, np.sqrt(variance.sum(axis=1))))
    in_each = special.log_ndtr(-ratio(np.abs(surplus), np.sqrt(variance)))
    if variances is None:  # Fisher's exact test, where the approximation suggests a difference.
        at = in_each < np.log(0.05)
        parts = np.broadcast_arrays(own * means, total, total * overall, own)
        seen, *urn = (each[at].round() for each in parts)
        tails = np.minimum(stats.hypergeom.cdf(seen, *urn), stats.hypergeom.sf(seen - 1, *urn))
        # Where the tail underflows, the approximation still ranks the sites.
        in_each[at] = np.where(
            tails > 1e-300, np.log(tails + 1e-300), np.minimum(in_each[at], -690)
        )
    else:
        in_each[np.minimum(own, total - own) < _FEWEST_FOR_NORMAL] = 0
    least = np.minimum(in_all, in_each.min(axis=1) + np.log(rows.shape[1])).min(axis=1)
    return np.asarray(least + np.log(4 * means.shape[2]))
