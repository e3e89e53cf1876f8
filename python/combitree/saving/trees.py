"""Codecs for trees and what is made of them."""

from dataclasses import fields
from itertools import groupby
from typing import Any

import numpy as np

from combitree import _core
from combitree.data.schema import Schema
from combitree.data.times import TIME_KINDS
from combitree.saving.arrays import FLOATS, INTEGERS, MATRIX
from combitree.saving.labels import LABELS
from combitree.saving.values import (
    COUNT,
    FLAG,
    LIST,
    NUMBER,
    TEXT,
    Codec,
    Fault,
    converted,
    expect,
    list_of,
    optional,
    record,
    row_of,
    tuple_of,
)
from combitree.tree import Tree
from combitree.tree.checks import check_trees
from combitree.tree.nodes import Nodes


def only(codec: Codec) -> Codec:
    """One tree, written as a list of one."""

    def first(trees: list[Any]) -> Any:
        expect(len(trees) == 1, "1 tree", len(trees))
        return trees[0]

    return converted(codec, lambda tree: [tree], first)


def _schema_together(parts: dict[str, Any]) -> Schema:
    categories = dict(parts["categories"])
    expect(len(categories) == len(parts["categories"]), "each feature once", parts["categories"])
    expect(all(kind in TIME_KINDS for _, kind in parts["times"]), "kinds of time", parts["times"])
    parts["categories"] = categories
    return Schema(**parts)


SCHEMA = converted(
    record(
        names=tuple_of(TEXT),
        named=FLAG,
        categories=list_of(row_of(COUNT, tuple_of(TEXT))),
        times=tuple_of(row_of(COUNT, TEXT)),
        rounded=tuple_of(row_of(COUNT, NUMBER, NUMBER)),
        gaps=tuple_of(COUNT),
    ),
    lambda schema: (
        {field.name: getattr(schema, field.name) for field in fields(schema)}
        | {"categories": schema.categories.items()}
    ),
    _schema_together,
)


def _nodes_together(parts: dict[str, Any]) -> list[_core.Tree]:
    sizes = parts.pop("sizes")
    return Nodes(**parts).build_each(sizes)


# Many trees' nodes share one set of arrays, so that ten thousand small trees cost no more than one
# large one. The core checks the structure.
NODES = converted(
    record(
        sizes=INTEGERS,
        left=INTEGERS,
        right=INTEGERS,
        feature=INTEGERS,
        threshold=FLOATS,
        fallback=INTEGERS,
        count=FLOATS,
        label=INTEGERS,
        values=MATRIX,
        sets=LIST,
        surrogates=list_of(row_of(COUNT, COUNT, optional(NUMBER), LIST, LIST, FLAG)),
        unlisted=LIST,
    ),
    lambda trees: {
        "sizes": np.array([tree.size for tree in trees], np.int64),
        **vars(Nodes.of(*trees)),
    },
    _nodes_together,
)


def _group_apart(trees: list[Tree]) -> dict[str, Any]:
    if any(tree.preprocess is not None for tree in trees):
        raise Fault(
            "a tree read from a Pipeline holds the Pipeline's earlier steps, which JSON cannot "
            "store. Use pickle or skops, or read the trees from the last step alone"
        )
    structures = [tree.structure for tree in trees]
    check_trees(structures, trees[0].schema, trees[0].classes)
    return vars(trees[0]) | {
        "weights": np.array([tree.weight for tree in trees]),
        "nodes": structures,
    }


def _group_together(parts: dict[str, Any]) -> list[Tree]:
    schema, classes, needs_names, weights, structures = parts.values()
    weights = [1.0] * len(structures) if weights is None else weights.tolist()
    expect(len(weights) == len(structures), "a weight for each tree", len(weights))
    expect(all(0 <= w < np.inf for w in weights), "finite weights of 0 or more", weights)
    check_trees(structures, schema, classes)
    return [
        Tree(s, schema, classes, None, needs_names, w)
        for s, w in zip(structures, weights, strict=True)
    ]


def _groups(trees: list[Tree]) -> list[list[Tree]]:
    """The trees of one source share their schema and classes, which are then written once."""
    runs = groupby(trees, lambda tree: (id(tree.schema), id(tree.classes), tree.needs_names))
    return [list(run) for _, run in runs]


_GROUP = converted(
    record(
        schema=SCHEMA,
        classes=optional(LABELS),
        needs_names=FLAG,
        weights=optional(FLOATS),
        nodes=NODES,
    ),
    _group_apart,
    _group_together,
)
TREE = only(_GROUP)
TREES = converted(list_of(_GROUP), _groups, lambda groups: [t for group in groups for t in group])

CODECS = {
    "tree": converted(record(tree=TREE), lambda tree: {"tree": tree}, lambda parts: parts["tree"]),
    "trees": converted(
        record(trees=TREES), lambda all: {"trees": all}, lambda parts: parts["trees"]
    ),
}
