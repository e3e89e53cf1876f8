"""What a comparison claims holds at the rate that it states."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

from combitree import compare
from combitree.evidence.intervals import interval


def rivals(rng, rows=1000, family=1, base=0.0, models=2):
    """Equally good models. The rows of a family share their features and the models' errors."""
    groups = np.arange(rows) // family
    X = pd.DataFrame(rng.random((rows, 3))[groups], columns=[*"abc"])
    odds = base + rng.normal(size=rows)[groups]
    answers = expit(odds[:, None] + rng.normal(size=(rows, models))[groups])
    return X, rng.random(rows) < expit(odds), list(answers.T), groups


def claims(report):
    return any(line.winner for line in [*report.regions, report.overall])


@pytest.mark.parametrize("shape", [{}, {"family": 25}, {"base": -4}, {"models": 5}], ids=str)
@pytest.mark.parametrize("regions", [None, "a"])
def test_equal_models_seldom_get_a_winner(shape, regions):
    rng, wrong = np.random.default_rng(0), 0
    for _ in range(40):
        X, y, answers, groups = rivals(rng, **shape)
        wrong += claims(compare(X, y, answers, regions=regions, groups=groups, level=0.9))
    assert wrong <= 8  # Four are expected, and more than eight once in 60 times.


def test_copies_of_a_row_count_once():
    rng, wrong = np.random.default_rng(0), 0
    for _ in range(30):
        X, y, answers, _ = rivals(rng, 200)
        drawn = rng.integers(200, size=2000)
        wrong += claims(
            compare(X.to_numpy()[drawn], y[drawn], [p[drawn] for p in answers], regions=0)
        )
    assert wrong <= 3


def test_the_intervals_cover_all_true_margins_at_once_though_losses_are_skewed():
    rng, missed = np.random.default_rng(0), 0
    spread = np.array([1.2, 1.5, 2, 3])
    X = np.arange(400)[:, None] % 4
    for _ in range(200):
        errors = rng.normal(size=(400, 2)) * np.c_[np.ones(400), spread[X[:, 0]]]
        regions = compare(X, np.zeros(400), errors, regions=0, level=0.9).regions
        leads = [np.sign(line.losses["model 1"] - line.losses["model 0"]) for line in regions]
        truths = leads * (spread**2 - 1)
        missed += any(not r.low <= t <= r.high for r, t in zip(regions, truths, strict=True))
    assert missed <= 25


def test_for_symmetric_rows_of_equal_weight_the_interval_is_students():
    gaps = 0.3 + np.r_[np.arange(1.0, 9), -np.arange(1.0, 9)]
    _, *bounds = interval(gaps, np.ones(16), np.arange(16), 0.025)
    assert bounds == pytest.approx(stats.ttest_1samp(gaps, 0).confidence_interval(0.95))


def test_the_pocket_where_the_worse_model_wins_is_found():
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(rng.random((4000, 3)), columns=[*"abc"]), rng.normal(size=4000)
    pocket = X["b"] > 0.85
    noise = rng.normal(size=(4000, 2)) * np.where(pocket.to_numpy()[:, None], [2, 1], [1, 2])
    report = compare(X, y, {"usual": y + noise[:, 0], "rare": y + noise[:, 1]})
    winners = np.array([region.winner for region in report.regions])[report.apply(X)]
    assert report.overall.winner == "usual"
    assert np.mean(winners == np.where(pocket, "rare", "usual")) > 0.97
    assert report.finding_rows + sum(region.rows for region in report.regions) == 4000


def test_a_handful_of_groups_proves_nothing():
    X, y = np.zeros((900, 1)), np.linspace(0, 1, 900)
    report = compare(X, y, {"good": y, "bad": y + 1}, regions=0, groups=np.arange(900) % 3)
    assert report.overall.winner is None and "too few to tell" in report.export_text()
