"""A small model of each kind, and what it answers. Running this file writes any that
tests/saving/stored lacks; those already there must never change."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from combitree import (
    BoostedCombination,
    CombinationTree,
    ConsensusTree,
    MallowsMixture,
    MallowsModel,
    SelectionTree,
    Tree,
    read_trees,
    save,
)

STORED = Path(__file__).parent / "stored"
WARDS = Path(__file__).parents[1] / "readers" / "fixtures" / "wards.pmml"
KINDS = (
    "Tree",
    "list",
    "CombinationTree",
    "BoostedCombination",
    "ConsensusTree",
    "MallowsMixture",
    "MallowsModel",
    "SelectionTree",
)


def problem(rows=240):
    """From arithmetic alone, since a generator's stream may change. One model knows the west ward,
    and the other the rows that have no dose."""
    i = np.arange(rows)
    ward = np.array(["west", "north", "east"])[i % 3]
    dose = np.where(i % 7 < 2, np.nan, i * 37 % 101 / 10)
    y = (i * i // 11 + (dose > 6)) % 3
    guess = np.eye(3)[i * 13 // 5 % 3]
    knows = {"first": ward == "west", "second": np.isnan(dose)}
    probas = {k: 0.1 + 0.7 * np.where(v[:, None], np.eye(3)[y], guess) for k, v in knows.items()}
    X = pd.DataFrame({"ward": ward, "dose": dose, "visits": i % 5})
    return X, np.array(["high", "low", "mid"])[y], probas


@cache
def example(kind):
    X, y, probas = problem()
    if kind == "CombinationTree":
        return CombinationTree(max_leaves=3, n_jobs=1).fit(X, y, probas)
    if kind == "BoostedCombination":
        return BoostedCombination(max_rounds=2, max_leaves=3, cv=2, n_jobs=1).fit(X, y, probas)
    if kind == "SelectionTree":
        errors = {
            k: p.argmax(axis=1) != np.unique(y, return_inverse=True)[1] for k, p in probas.items()
        }
        return SelectionTree(3, {"first": 0.5, "second": 3.5}, 2, n_jobs=1).fit(X, errors)
    if kind == "Tree":
        return read_trees(WARDS)[0]
    forest = RandomForestClassifier(6, max_depth=2, max_features=1, random_state=1)
    forest.fit(X[["dose", "visits"]], np.where((X.dose > 5) & (X.visits > 0), "top", y))
    trees = read_trees(forest)
    sites, weights = {"a": trees[:3], "b": trees[3:]}, [1, 1, 0, 1, 2, 1]
    if kind == "ConsensusTree":
        return ConsensusTree("mle", n_jobs=1).fit(sites, tree_weight=[1, 1, 0, 1, 9, 1])
    if kind == "MallowsMixture":
        return MallowsMixture(2, n_jobs=1).fit(sites, tree_weight=weights)
    if kind == "MallowsModel":
        return MallowsModel(trees[0], 1.5, depth_weights=[1, 0.5])
    return [*trees[:2], example("Tree")]


def answers(model):
    X, _, probas = problem(8)
    if isinstance(model, list | MallowsMixture):
        return [answers(tree) for tree in getattr(model, "trees_", model)]
    if isinstance(model, MallowsModel):
        return [answers(model.center), model.log_prob(model.center).tolist(), model.mean_distance]
    if isinstance(model, SelectionTree):
        return [model.predict(X).tolist(), model.apply(X).tolist()]
    if isinstance(model, Tree | ConsensusTree):
        X = X.assign(ward=X.ward.replace("east", "west"))
        return [model.predict(X).tolist(), model.predict_proba(X).tolist()]
    return [model.predict(X, probas).tolist(), model.predict_proba(X, probas).tolist()]


if __name__ == "__main__":
    for kind in KINDS:
        if not (path := STORED / f"{kind}.json").exists():
            save(example(kind), path)
            path.with_suffix(".answers").write_text(json.dumps(answers(example(kind))) + "\n")
