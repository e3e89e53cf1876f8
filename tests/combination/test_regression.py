"""The regressors' weights against slow oracles, and their answers on awkward numbers."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize
from scipy.stats import norm
from sklearn.model_selection import TimeSeriesSplit

from combitree import BoostedCombinationRegressor, CombinationTreeRegressor
from experts import forecasters, squared_error

X, Y, P = forecasters()
X_NEW, Y_NEW, P_NEW = forecasters(3000, seed=1)
BEST = 0.25 + 1 / (1 / 0.3**2 + 2 / 2**2)  # The squared error of the true weights.
LEVELS = np.array([0.1, 0.5, 0.9])


def correlated(rows, seed=0):
    """Y and biased forecasts whose errors overlap, so that the third is best subtracted."""
    rng = np.random.default_rng(seed)
    y, errors = 50 + 5 * rng.normal(size=rows), rng.normal(size=(rows, 3))
    return y, y[:, None] + errors @ [[1, 0, 2], [0, 1.2, 0], [0, 0, 1]] + [0.5, -0.2, 0.1]


def least_squares(y, forecasts):
    """The intercept, and weights that sum to one."""
    gaps = np.c_[np.ones(len(y)), forecasts[:, 1:] - forecasts[:, :1]]
    shift, *others = np.linalg.lstsq(gaps, y - forecasts[:, 0])[0]
    return shift, [1 - sum(others), *others]


def test_the_global_blend_is_least_squares(regressor):
    y, forecasts = correlated(20_000)
    model = regressor().fit(np.zeros((len(y), 1)), y, forecasts)
    shift, weights = least_squares(y, forecasts)
    assert weights[2] < -0.2
    assert_allclose(model.weights([[0]])[0], weights, atol=0.01)
    assert_allclose(model.intercepts([[0]])[0], shift, atol=0.01)


def test_each_region_comes_near_the_least_squares_of_its_own_rows():
    X, y, forecasts = forecasters(9000)
    tree = CombinationTreeRegressor(max_leaves=3).fit(X, y, forecasts)
    assert tree.n_leaves_ == 3
    for rows in tree.apply(X) == np.arange(3)[:, None]:
        assert_allclose(
            tree.weights(X[rows])[0], least_squares(y[rows], forecasts[rows])[1], atol=0.1
        )


def test_convex_weights_are_the_best_on_the_simplex():
    y, forecasts = correlated(20_000)
    errors = np.cov((forecasts - y[:, None]).T)
    sums_to_one = {"type": "eq", "fun": lambda w: w.sum() - 1}
    best = minimize(
        lambda w: w @ errors @ w, [1, 0, 0], bounds=[(0, 1)] * 3, constraints=sums_to_one
    )
    tree = CombinationTreeRegressor(convex=True).fit(np.zeros((len(y), 1)), y, forecasts)
    assert_allclose(tree.weights([[0]])[0], best.x, atol=0.01)


@pytest.mark.parametrize("level", [0.1, 0.5, 0.8])
def test_a_quantiles_blend_comes_near_the_least_pinball_loss(level):
    y, forecasts = correlated(8000)

    def pinball(answers):
        return np.maximum(level * (y - answers), (level - 1) * (y - answers)).mean()

    gaps = np.c_[np.ones(len(y)), forecasts[:, 1:] - forecasts[:, :1]]
    best = minimize(lambda c: pinball(forecasts[:, 0] + gaps @ c), np.zeros(3), method="Powell")
    blank = np.zeros((len(y), 1))
    tree = CombinationTreeRegressor("quantile", quantiles=[level]).fit(blank, y, forecasts)
    answers = tree.predict(blank, forecasts)[:, 0]
    assert pinball(answers) < 1.01 * best.fun
    assert np.mean(y < answers) == pytest.approx(level, abs=0.02)


def test_absolute_error_aims_at_the_median_and_squared_error_at_the_mean(regressor):
    X, _, forecasts = forecasters(8000, models=1)
    y = forecasts[:, 0] + np.random.default_rng(1).exponential(size=len(X))
    for loss, shift in ("absolute_error", np.log(2)), ("squared_error", 1):
        answers = regressor(loss=loss).fit(X, y, forecasts).predict(X, forecasts)
        assert np.mean(answers - forecasts[:, 0]) == pytest.approx(shift, abs=0.05)


def test_quantiles_never_cross_though_the_models_do(regressor):
    rng = np.random.default_rng(0)
    given = P[..., None] + norm.ppf(LEVELS) + rng.normal(size=(*P.shape, 3))
    model = regressor(loss="quantile", quantiles=LEVELS).fit(X, Y, given)
    assert (np.diff(model.predict(X, given[..., ::-1] * 3)) >= 0).all()


def test_a_model_that_is_alone_in_being_right_is_not_clipped_away(regressor):
    model = regressor().fit(X, Y, P)
    assert model.clip_ is None
    assert squared_error(model.predict(X_NEW, P_NEW), Y_NEW) < 1.2 * BEST


@pytest.mark.parametrize(("models", "rate", "size"), [(5, 0.05, 100), (3, 0.01, 1e4)])
def test_models_that_go_wild_at_random_are_clipped(regressor, models, rate, size):
    X, y, forecasts = forecasters(models=models, local=False)
    forecasts += size * (np.random.default_rng(1).random(forecasts.shape) < rate)
    model = regressor().fit(X, y, forecasts)
    assert model.clip_ is not None
    assert model.predict(X[:1], [[1e6, 10, 10.2, 9, 11][:models]])[0] == pytest.approx(10, abs=1)


@pytest.mark.parametrize("loss", ["squared_error", "absolute_error", "quantile"])
def test_shifting_or_scaling_every_number_does_the_same_to_the_answer(regressor, loss):
    by_level = loss == "quantile"
    given = P[..., None] + norm.ppf(LEVELS) if by_level else P

    def answers(scale, shift):
        model = regressor(loss=loss, quantiles=LEVELS if by_level else None)
        model.fit(X, Y * scale + shift, given * scale + shift)
        return (model.predict(X, given * scale + shift) - shift) / scale

    plain = answers(1, 0)
    for change in (1, 1e9), (1e-20, 0), (1e20, 0):
        assert_allclose(answers(*change), plain, rtol=0, atol=1e-4)


@pytest.mark.parametrize("size", [1e3, -1e12, 1e100])
@pytest.mark.parametrize("where", ["forecast", "outcome"])
def test_one_wild_number_decides_nothing(regressor, where, size):
    y, forecasts = Y.copy(), P.copy()
    (y if where == "outcome" else forecasts[:, 1])[5] = size
    model = regressor().fit(X, y, forecasts)
    assert not model.intercept_per_spread_
    assert squared_error(model.predict(X_NEW, P_NEW), Y_NEW) < 1.2 * BEST


@pytest.mark.parametrize("seed", range(4))
def test_heavy_tails_make_no_regions(seed):
    X, y, forecasts = forecasters(seed=seed, local=False)
    y += np.random.default_rng(seed).standard_cauchy(len(y))
    tree = CombinationTreeRegressor().fit(X, y, forecasts)
    assert tree.n_leaves_ == 1
    assert_allclose(tree.weights(X[:1]), 1 / 3, atol=0.15)


def test_series_of_very_different_scales_share_one_model(regressor):
    rng = np.random.default_rng(0)
    old, new = (10.0 ** rng.integers(-3, 7, len(y)) for y in (Y, Y_NEW))
    model = regressor().fit(X, Y * old, P * old[:, None])
    assert squared_error(model.predict(X_NEW, P_NEW * new[:, None]) / new, Y_NEW) < 1.6 * BEST


def test_a_perfect_model_takes_all_the_weight(regressor):
    assert_allclose(regressor().fit(X, Y, np.c_[P, Y]).weights(X[:1]), [[0, 0, 0, 1]], atol=1e-3)


def test_in_time_order_the_final_fit_includes_the_newest_rows(regressor):
    X, y, forecasts = forecasters(2400, local=False)
    lately = np.arange(len(y)) >= 2000  # No fold trains on these.
    fits = [regressor(cv=TimeSeriesSplit()).fit(X, y + s * lately, forecasts) for s in (0, 3)]
    assert fits[1].intercepts(X).mean() > fits[0].intercepts(X).mean() + 0.1


def test_boosting_follows_a_model_that_has_lately_become_good():
    _, y, forecasts = forecasters(2400, local=False)
    forecasts[-400:, 0] = y[-400:]
    time = np.arange(len(y))[:, None]
    model = BoostedCombinationRegressor(cv=TimeSeriesSplit()).fit(time, y, forecasts)
    assert model.weights(time)[-1, 0] > model.weights(time)[0, 0] + 0.1


def test_neither_threads_nor_the_scale_of_the_weights_change_anything(regressor):
    weights = np.random.default_rng(0).integers(4, size=len(Y))
    one = regressor(n_jobs=1).fit(X, Y, P, weights)
    other = regressor(n_jobs=3).fit(X, Y, P, weights * 1e-7)
    assert_array_equal(one.predict(X, P), other.predict(X, P))
