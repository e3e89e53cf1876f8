"""A table with gaps, dates, flags, codes, and names and values that hold quotes."""

import numpy as np
import pandas as pd

JOBS = ["o'clock; --", 'say "hi"', "back\\slash", "100%s", "Zürich"]


def table(rows, seed, later=False):
    """A `later` one has categories that the first lacks, and gaps in every column that can."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            'in"come': np.where(rng.random(rows) < 0.1, np.nan, rng.lognormal(8, 1, rows)),
            "select": rng.integers(18, 80, rows),
            "job": rng.choice(JOBS + ["new"] * later, rows),
            "branch": pd.Categorical(rng.integers(1, 5 + later, rows)),
            "owner": rng.random(rows) < 0.5,
            "day": pd.Timestamp("1969-06-01") + pd.to_timedelta(rng.integers(0, 400, rows), "D"),
            "seen": pd.Timestamp("2024-03-01", tz="Asia/Tokyo")
            + pd.to_timedelta(rng.integers(0, 10**7, rows), "ms"),
        }
    )
    for name in ["select", "job", "day", "seen"] * later:
        X[name] = X[name].mask(rng.random(rows) < 0.1)
    return X


def signals(X):
    """A (rows, 7) truth table, with a column for each of X's."""
    return np.column_stack(
        [
            ~(X['in"come'] < 3000),
            X["select"] > 40,
            X["job"].isin(JOBS[:2]),
            X["branch"].isin([1, 3]),
            X["owner"],
            X["day"] > "1969-12-20",
            X["seen"] > pd.Timestamp("2024-03-01 01:20", tz="Asia/Tokyo"),
        ]
    )
