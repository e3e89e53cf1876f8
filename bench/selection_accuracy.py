"""Held-out loss of SelectionTree and its peers, on solvers' run times and on paid services.

    python bench/selection_accuracy.py FOLDER [--only solvers|services]

selection_data.py says what FOLDER must hold.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import PredefinedSplit
from sklearn.tree import DecisionTreeRegressor

from combitree import SelectionTree
from selection_data import prices, scenarios, service_errors

LEAVES, DEPTH, LEAST_ROWS = 16, 4, 5
BUDGET_SHARES = 0.15, 0.4  # Of the best service's price.


class PolicyTree:
    """Takes the cut that lowers the loss most, level by level. It predicts mean losses."""

    def __init__(self, depth: int = DEPTH) -> None:
        self.depth = depth

    def fit(self, X: np.ndarray, losses: np.ndarray) -> "PolicyTree":
        totals = losses.sum(axis=0)
        self.means, self.sides, least = totals / len(X), [], totals.min() - 1e-9 * abs(totals).max()
        self.cut: tuple[int, float] | None = None
        for feature in range(X.shape[1] if self.depth else 0):
            order = np.argsort(X[:, feature])
            cells, below = X[order, feature], np.cumsum(losses[order], axis=0)
            ends = np.flatnonzero(np.diff(cells))
            ends = ends[(ends + 1 >= LEAST_ROWS) & (ends < len(X) - LEAST_ROWS)]
            paid = below[ends].min(axis=1) + (totals - below[ends]).min(axis=1)
            if len(ends) and paid.min() < least:
                least, end = paid.min(), ends[paid.argmin()]
                self.cut = feature, (cells[end] + cells[end + 1]) / 2
        self.sides = [PolicyTree(self.depth - 1).fit(X[at], losses[at]) for at in self._parts(X)]
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        losses = np.tile(self.means, (len(X), 1))
        for side, at in zip(self.sides, self._parts(X), strict=True):
            losses[at] = side.predict(X[at])
        return losses

    def _parts(self, X: np.ndarray) -> list[np.ndarray]:
        if self.cut is None:
            return []
        left = X[:, self.cut[0]] <= self.cut[1]
        return [left, ~left]


PEERS: dict[str, Any] = {
    "policy tree": PolicyTree(),
    "CART": DecisionTreeRegressor(
        max_leaf_nodes=LEAVES, min_samples_leaf=LEAST_ROWS, random_state=0
    ),
    "forest": RandomForestRegressor(50, max_features="sqrt", n_jobs=-1, random_state=0),
}


def gaps_left(X: pd.DataFrame, table: pd.DataFrame, folds: pd.Series) -> dict[str, float]:
    """Of the gap between the best single solver and the best for each instance."""
    times, filled = table.to_numpy(), np.nan_to_num(X.clip(-1e30, 1e30), nan=-512)
    centred = times - times.mean(axis=1, keepdims=True)
    chosen = {name: np.zeros(len(X), int) for name in ("single", "SelectionTree", *PEERS)}
    for seen, new in PredefinedSplit(folds).split():
        chosen["single"][new] = times[seen].sum(axis=0).argmin()
        tree = SelectionTree(LEAVES).fit(X.iloc[seen], times[seen])
        chosen["SelectionTree"][new] = tree.predict(X.iloc[new])
        for name, peer in PEERS.items():
            chosen[name][new] = peer.fit(filled[seen], centred[seen]).predict(filled[new]).argmin(1)
    regrets = times - times.min(axis=1, keepdims=True)
    paid = {name: regrets[np.arange(len(X)), picks].sum() for name, picks in chosen.items()}
    single = paid.pop("single")
    return {name: regret / single for name, regret in paid.items()}


def cascade_error(
    confidence: pd.Series, errors: pd.DataFrame, costs: pd.Series, budget: float
) -> float:
    """One service answers below one confidence. Both are chosen on even rows; odd ones test."""
    ranked = errors.loc[confidence[::2].sort_values().index]
    offers = []
    for service, price in costs.drop("free").items():
        gains = (ranked["free"] - ranked[service]).cumsum()[: int(len(ranked) * budget / price)]
        offers.append((gains.max(), confidence[gains.idxmax()], service))
    _, threshold, service = max(offers)
    return errors[service].where(confidence <= threshold, errors["free"])[1::2].mean()


def solvers(folder: Path) -> None:
    table = pd.DataFrame({name: gaps_left(*parts) for name, *parts in scenarios(folder)}).T
    table.loc["mean"] = table.mean()
    print(table.to_markdown(floatfmt=".3f"), end="\n\n")


def services(folder: Path) -> None:
    lines = {}
    for task, costs in prices(folder).items():
        X, errors = service_errors(folder, task)
        best = errors[::2].drop(columns="free").mean().idxmin()
        for share in BUDGET_SHARES:
            budget = share * costs[best]
            tree = SelectionTree(LEAVES, costs, budget).fit(X[::2], errors[::2])
            lines[f"{task}, {share:.0%}"] = {
                "SelectionTree": -tree.score(X[1::2], errors[1::2]),
                "cascade": cascade_error(X["confidence"], errors, costs, budget),
                "free alone": errors["free"][1::2].mean(),
                "best service alone": errors[best][1::2].mean(),
                "spent/budget": costs[tree.predict(X[1::2])].mean() / budget,
            }
    table = pd.DataFrame(lines).T
    table.insert(2, "ratio", table["SelectionTree"] / table["cascade"])
    table.loc["geometric mean"] = gmean(table)
    print(table.to_markdown(floatfmt=".3f"), end="\n\n")


if __name__ == "__main__":
    parts = {"solvers": solvers, "services": services}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        parts[name](arguments.folder)
