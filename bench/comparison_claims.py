"""How often `compare` names a winner among equal models, and how often it finds a real one.

python bench/comparison_claims.py [DRAWS]
"""

import sys
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from combitree import compare

EQUAL: dict[str, dict[str, Any]] = {
    "two classifiers": {},
    "five classifiers": {"models": 5},
    "groups of 25 rows": {"family": 25},
    "a rare outcome": {"base": -5},
    "regressors, heavy tails": {"numbers": True},
}


def draw(
    seed: int,
    rows: int = 4000,
    models: int = 2,
    family: int = 1,
    base: float = 0,
    numbers: bool = False,
    pocket: bool = False,
) -> dict[str, Any]:
    """With `pocket`, the first model is the less noisy one, except where x0 > 0.8."""
    rng, groups = np.random.default_rng(seed), np.arange(rows) // family
    X, truth = rng.random((rows, 5))[groups], base + rng.normal(size=rows)[groups]
    noise = rng.standard_t(3, (rows, models)) if numbers else rng.normal(size=(rows, models))
    if pocket:
        noise *= np.where(X[:, :1] > 0.8, [1.5, 0.5], [0.5, 1.5])
    answers, y = truth[:, None] + noise[groups], truth + rng.logistic(size=rows)
    y, answers = (y, answers) if numbers else (y > 0, expit(answers))
    return {"X": X, "y": y, "predictions": list(answers.T), "groups": groups}


def claims(data: dict[str, Any], regions: int | None) -> bool:
    report = compare(**data, regions=regions)
    return any(line.winner for line in [*report.regions, report.overall])


def share_named(data: dict[str, Any]) -> float:
    """Of the rows, those whose region names the model that is truly better for them."""
    report = compare(**data)
    named = np.array([region.winner for region in report.regions])[report.apply(data["X"])]
    return np.mean(named == np.where(data["X"][:, 0] > 0.8, "model 1", "model 0"))


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 200)
    false = {
        title: {
            name: np.mean([claims(draw(seed, **shape), regions) for seed in range(count)])
            for name, shape in EQUAL.items()
        }
        for title, regions, count in [
            ("false winner, found regions", None, len(seeds)),
            ("five given", 0, 10 * len(seeds)),
        ]
    }
    print(pd.DataFrame(false).to_markdown(floatfmt=".1%"), end="\n\n")
    for rows in 1000, 4000:
        share = np.mean([share_named(draw(seed, rows, pocket=True)) for seed in seeds[:50]])
        print(f"With a pocket and {rows:,} rows, {share:.0%} of them get their true winner.")
