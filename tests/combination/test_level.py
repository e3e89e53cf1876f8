"""Boosting's slope on the forecasts' mean."""

import sqlite3

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose
from sklearn.model_selection import TimeSeriesSplit

from combitree import BoostedCombinationRegressor, export_sql, load, save


def noisy_half(rows, seed):
    """Where x > 0 both forecasts are so noisy that half of their mean is the best answer."""
    rng = np.random.default_rng(seed)
    X, y = pd.DataFrame({"x": rng.normal(size=rows)}), rng.normal(size=rows)
    noise = np.where(X > 0, 2**0.5, 0.1) * rng.normal(size=(rows, 2))
    return X, y, pd.DataFrame(y[:, None] + noise, columns=["a", "b"])


def test_a_region_where_all_are_noisy_discounts_them_all(tmp_path):
    model, (X, y, P) = BoostedCombinationRegressor().fit(*noisy_half(4000, 0)), noisy_half(4000, 1)
    answer = model.predict(X, P)
    assert np.square(answer - y)[X["x"] > 0].mean() < 0.7  # At best 0.5; their mean has 1.
    assert_allclose(model.weights(X, P).sum(axis=1), 1)
    save(model, tmp_path / "model.json")
    assert_allclose(load(tmp_path / "model.json").predict(X, P), answer, rtol=0)
    database = sqlite3.connect(":memory:")
    X.join(P)[:200].to_sql("data", database)
    assert_allclose(pd.read_sql(export_sql(model), database)["prediction"], answer[:200])
    database.close()


def test_in_time_order_the_answer_follows_a_shift_of_all_the_forecasts():
    X, y, P = noisy_half(2000, 0)
    model = BoostedCombinationRegressor(cv=TimeSeriesSplit(3)).fit(X, y, P)
    assert_allclose(model.predict(X, P + 5), model.predict(X, P) + 5)
