"""A reader of the printout can work out a prediction, and check each region's figures."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from combitree import CombinationTree, CombinationTreeRegressor
from experts import experts, forecasters


def printed(tree, label):
    """The numbers on the lines that start so, shape (regions, lines, numbers)."""
    lines = re.findall(rf"^  (?:{label}) +(.*)", tree.export_text(), re.MULTILINE)
    numbers = np.array([line.rstrip("%").split() for line in lines], float)
    return numbers.reshape(tree.n_leaves_, -1, numbers.shape[1])


def sums(tree, X, label, inputs, spread=1):
    """Intercept + sum of weight * input, for (rows, models, lines) inputs."""
    own = printed(tree, label)[tree.apply(X)]
    return own[..., -1] * spread + np.einsum("rlm,rml->rl", own[..., :-1], inputs)


def smoothing(tree):
    return float(re.search(r"and s = (\S+)", tree.export_text())[1])


def log_odds(p, s):
    return np.log((p + s) / (1 - p + s))


def test_two_classes():
    X, y, probas = experts(1500)
    y[:300] = 1  # So that the intercept matters.
    tree = CombinationTree().fit(X, y, probas)
    by_hand = expit(sums(tree, X, "1 vs 0", log_odds(probas[..., 1:], smoothing(tree))))
    assert_allclose(by_hand, tree.predict_proba(X, probas)[:, 1:], atol=0.015)


def test_three_classes():
    X, y, probas = experts(1500, classes=3)
    tree = CombinationTree().fit(X, np.array([*"uvw"])[y], probas)
    by_hand = softmax(sums(tree, X, "[uvw]", np.log(probas + smoothing(tree))), axis=1)
    assert_allclose(by_hand, tree.predict_proba(X, probas), atol=0.02)


def test_scores():
    X, y, probas = experts(1500, local=False)
    odds = probas[..., 1] / probas[..., 0]
    scores = np.c_[1e6 - np.log(odds[:, 0]), odds[:, 1]]
    tree = CombinationTree(inputs="scores").fit(X, y, scores)
    form = r"p = (\S+) (. \S+) \* \((\S+) (. \S+)\), with the score held between (\S+) and (\S+)"
    calibrated = []
    for score, (a, b, shape, *rest) in zip(
        scores.T, re.findall(form, tree.export_text()), strict=True
    ):
        offset, slope, shift, low, high = (float(n.replace(" ", "")) for n in (a, b, *rest))
        shaped = {"score": np.array, "ln|score|": np.log}[shape](score.clip(low, high))
        calibrated.append(expit(offset + slope * (shaped + shift)))
    inputs = log_odds(np.transpose(calibrated)[..., None], smoothing(tree))
    by_hand = expit(sums(tree, X, "1 vs 0", inputs))
    assert_allclose(by_hand, tree.predict_proba(X, scores)[:, 1:], atol=0.015)


@pytest.mark.parametrize("by_level", [False, True])
@pytest.mark.parametrize("trouble", ["far from zero", "gaps", "scales", "wild"])
def test_forecasts(trouble, by_level):
    rng, (X, y, given) = np.random.default_rng(1), forecasters(models=4, local=trouble != "wild")
    y, given = y + 1, given[..., None] + ([-1, 1] if by_level else [0])
    scale = 10 ** rng.uniform(0, 4 * (trouble == "scales"), (len(y), 1))
    y, given = (y + 1e6) * scale[:, 0], (given + 1e6) * scale[..., None]
    given[:, 0][rng.random(len(y)) < 0.3 * (trouble == "gaps")] = np.nan
    given[rng.random(given.shape[:2]) < 0.05 * (trouble == "wild")] += 50
    settings = {"loss": "quantile", "quantiles": [0.2, 0.8]} if by_level else {}
    tree = CombinationTreeRegressor(**settings).fit(X, y, given)
    answers, text = tree.predict(X, given).reshape(len(y), -1), tree.export_text()

    clip = re.search(r"held within (\S+) median absolute", text)
    assert clip or trouble != "wild"
    if clip:
        median = np.nanmedian(given, axis=1, keepdims=True)
        reach = float(clip[1]) * np.nanmedian(abs(given - median), axis=1, keepdims=True)
        given = given.clip(median - reach, median + reach)
    mean = np.nanmean(given, axis=1)
    gaps, per_spread = given - mean[:, None], "intercept * spread" in text
    assert per_spread or trouble != "scales"
    spread = np.nanmean(abs(gaps), axis=(1, 2))[:, None] if per_spread else 1
    by_hand = mean + sums(tree, X, r"weight|0\.\d", np.nan_to_num(gaps), spread)
    rounding = 0.005 * np.nansum(abs(gaps), axis=1).max(axis=1, keepdims=True) + 0.002 * scale
    assert (abs(np.sort(by_hand) - answers) < rounding).all()


def test_each_regions_outcome_and_losses_are_those_of_its_weighted_rows():
    weights = np.arange(1200) % 3
    X, y, probas = experts(1200)
    tree = CombinationTree().fit(X, y, probas, weights)
    inside = (tree.apply(X) == np.arange(tree.n_leaves_)[:, None]) * weights
    shares = inside / inside.sum(axis=1, keepdims=True)
    assert_allclose(printed(tree, "outcome: 1").ravel(), 100 * shares @ y, atol=0.06)
    losses = -np.log(probas[np.arange(len(y)), :, y])
    assert_allclose(printed(tree, "log loss")[:, 0], shares @ losses, rtol=0.01)

    X, y, forecasts = forecasters(1200)
    tree = CombinationTreeRegressor().fit(X, 100 * y, 100 * forecasts, weights)
    inside = (tree.apply(X) == np.arange(tree.n_leaves_)[:, None]) * weights
    shares = inside / inside.sum(axis=1, keepdims=True)
    assert_allclose(printed(tree, "outcome: mean").ravel(), 100 * shares @ y, rtol=1e-5)
    losses = (100 * (forecasts - y[:, None])) ** 2
    assert_allclose(printed(tree, "squared error")[:, 0], shares @ losses, atol=0.51)


def test_a_real_split_recurs_in_every_fold():
    tree = CombinationTree().fit(*experts(1500))
    assert re.search(r"one like it\n  5 of 5  x0 <= ", tree.export_text())
