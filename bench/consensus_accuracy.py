"""How well a consensus stands for a model, and for sites, beside its peers.

    python bench/consensus_accuracy.py [distilled] [optimal] [sites] [--tuned]

By default it runs on tables that chose no default, and with --tuned on those that did. The last row
of each table is in docs/consensus-benchmarks.md.
"""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from combitree import ConsensusTree
from consensus_data import Data, fresh, tuned
from consensus_peers import optimal_trees, rows_searched

Tables = Iterable[tuple[str, Data]]
MODELS = {
    "forest": RandomForestClassifier(random_state=0),
    "LightGBM": LGBMClassifier(verbose=-1, n_jobs=1),
}
MOST_ROWS, LEAVES, DEPTH = 3000, 16, 3
SITES, SITE_ROWS, SITE_LEAVES, DEALS = 13, 300, 8, 6


def error(model: Any, data: Data) -> float:
    return float(np.mean(model.predict(data.X_test) != data.y_test))


def cart(leaves: int, least: int = 1) -> DecisionTreeClassifier:
    return DecisionTreeClassifier(max_leaf_nodes=leaves, min_samples_leaf=least, random_state=0)


def show(title: str, records: dict[str, dict[str, float]]) -> None:
    """Ratios have a geometric mean, and errors a plain one."""
    table = pd.DataFrame(records).T
    is_ratio = table.columns.str.contains("/")
    table.loc["mean"] = np.where(is_ratio, np.exp(np.log(table.clip(1e-9)).mean()), table.mean())
    print(f"\n## {title}\n\n{table.to_markdown(floatfmt='.3f')}", flush=True)


def distilled(tables: Tables) -> None:
    for title, model in MODELS.items():
        records = {}
        for name, data in tables:
            X, y = data.X[:MOST_ROWS], data.y[:MOST_ROWS]
            wanted = model.fit(X, y).predict_proba(data.X_test)
            ours = ConsensusTree(max_leaves=LEAVES).fit(model, X)
            gap, record = np.square(ours.predict_proba(data.X_test) - wanted).sum(), {}
            for kind, rows in ("distilled", X), ("with synthetic rows", rows_searched(model, X)):
                peer = DecisionTreeRegressor(max_leaf_nodes=LEAVES, random_state=0)
                answers = peer.fit(rows, model.predict_proba(rows)).predict(data.X_test)
                record[f"gap / {kind}"] = gap / np.square(answers - wanted).sum()
            fits = {"error": ours, "CART": cart(LEAVES).fit(X, y), "model": model}
            if title == "forest":
                fits["without X"] = ConsensusTree(max_leaves=LEAVES).fit(model)
                fits["topology"] = ConsensusTree(metric="topology", max_leaves=LEAVES).fit(model)
            records[name] = record | {kind: error(fit, data) for kind, fit in fits.items()}
        show(f"{LEAVES} leaves for a {title}", records)


def optimal(tables: Tables) -> None:
    size = {"max_leaves": 2**DEPTH, "max_depth": DEPTH}
    for title, model in MODELS.items():
        records = {}
        for name, data in tables:
            if data.y.max() > 1:
                continue
            X, y, new = data.X[:MOST_ROWS], data.y[:MOST_ROWS], data.X_test
            wanted, rows = model.fit(X, y).predict_proba(new)[:, 1], rows_searched(model, X)
            theirs = optimal_trees(rows, model.predict_proba(rows)[:, 1], new, DEPTH)
            ours = (
                ConsensusTree(**size).fit(model, X).predict_proba(new)[:, 1],
                ConsensusTree(metric="disagreement", **size).fit(model, X).predict(new),
            )
            gaps = [np.square(chances - wanted).sum() for chances, _ in (ours, theirs)]
            differing = [np.sum(labels != (wanted > 0.5)) for _, labels in (ours, theirs)]
            records[name] = {
                "gap / STreeD": gaps[0] / gaps[1],
                "disagreement / STreeD": differing[0] / differing[1],
            }
        show(f"Depth {DEPTH} for a {title}", records)


def one_deal(data: Data, seed: int) -> dict[str, float]:
    """Odd seeds sort the rows by a noisy feature, so that the sites' populations differ."""
    rng = np.random.default_rng(seed)
    dealt = rng.permutation(len(data.X))[: SITES * SITE_ROWS]
    X, y = data.X[dealt], data.y[dealt]
    feature = X[:, rng.integers(X.shape[1])]
    order = np.argsort(seed % 2 * feature + (feature.std() or 1) * rng.normal(size=len(X)))
    trees = [cart(SITE_LEAVES, 5).fit(X[own], y[own]) for own in np.array_split(order, SITES)]
    fits = {
        "topology": ConsensusTree(metric="topology").fit(trees),
        "trees only": ConsensusTree().fit(trees),
        "trees only, 24 leaves": ConsensusTree(max_leaves=24).fit(trees),
        "with unlabelled rows": ConsensusTree().fit(trees, X),
        "CART on all labels": cart(SITE_LEAVES, 5).fit(X, y),
    }
    typical = float(np.mean([error(tree, data) for tree in trees]))
    return {"typical site": typical} | {name: error(fit, data) for name, fit in fits.items()}


def sites(tables: Tables) -> None:
    records = {
        name: dict(pd.DataFrame(one_deal(data, seed) for seed in range(DEALS)).mean())
        for name, data in tables
        if len(data.X) >= SITES * SITE_ROWS / 2
    }
    show(f"Test error from {SITES} sites", records)
    means = pd.DataFrame(records).mean(axis=1)
    print("\nAs ratios to a typical site's:", (means / means["typical site"]).round(3).to_dict())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (distilled, optimal, sites)}
    chosen = list(tuned() if "--tuned" in sys.argv else fresh())
    for part in [word for word in sys.argv[1:] if word != "--tuned"] or parts:
        parts[part](chosen)
