"""Exports, and the queries that they write."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier, export_graphviz, export_text

from combitree import (
    BoostedCombination,
    CombinationTree,
    export_rules,
    export_sklearn,
    export_sql,
    read_trees,
)
from timing.measure import duration, header, row, seconds, versus
from timing.shapes import Shape, problem


def run(_: str) -> None:
    header("Call", "Beside", "Time")
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50_000, 20)), rng.integers(2, size=50_000)
    for leaves in 16, 4096:
        time_writing(DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(X, y))
    print()
    header("Query on 20,000 rows", "Writing it", "Its size", "SQLite", "DuckDB")
    for classes in 2, 5:
        data = problem(Shape(rows=20_000, classes=classes))
        for combiner in CombinationTree(), BoostedCombination():
            time_query(combiner.fit(data.X, data.y, data.probas), data.X, data.probas)


def time_writing(peer: DecisionTreeClassifier) -> None:
    (tree,), depth = read_trees(peer), peer.get_depth()
    peers = lambda: export_text(peer, max_depth=depth), lambda: export_graphviz(peer)
    for name, export in {
        "Tree.export_text": type(tree).export_text,
        "export_rules": export_rules,
        "export_sql": export_sql,
        "export_sklearn": export_sklearn,
    }.items():
        # A fresh copy has nothing cached.
        time = versus(lambda export=export: export(replace(tree)), *peers)
        row([f"`{name}`, {tree.n_leaves:,} leaves", "scikit-learn's quicker export", time])


def time_query(
    model: CombinationTree | BoostedCombination, X: np.ndarray, probas: np.ndarray
) -> None:
    table, classes = pd.DataFrame(X).add_prefix("x"), model.classes_
    for name, own in zip(model.model_names_, np.moveaxis(probas, 1, 0), strict=True):
        if len(classes) == 2:
            table[name] = own[:, 1]
        else:
            table[[f"{name}_{label}" for label in classes]] = own
    queries = {dialect: export_sql(model, dialect=dialect) for dialect in ("sqlite", "duckdb")}
    with closing(sqlite3.connect(":memory:")) as lite, duckdb.connect() as duck:
        table.to_sql("data", lite)
        duck.register("data", table)
        times = [
            seconds(lambda: lite.execute(queries["sqlite"]).fetchall()),
            seconds(lambda: duck.execute(queries["duckdb"]).df()),
        ]
    writing, size = seconds(lambda: export_sql(model)), f"{len(queries['sqlite']) / 1000:,.0f} kB"
    title = f"`{type(model).__name__}`, {len(classes)} classes"
    row([title, duration(writing), size, *map(duration, times)])
