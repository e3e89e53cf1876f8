"""Codecs for trees and what is made of them."""

from itertools import groupby
from typing import Any

import numpy as np

from combitree import _core
from combitree.consistency import check_trees
from combitree.data.schema import Schema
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


def _only(codec: Codec) -> Codec:
    """One tree, written as a list of one."""

    def first(trees: list[Any]) -> Any:
        expect(len(trees) == 1, "1 tree", len(trees))
        return trees[0]

    return converted(codec, lambda tree: [tree], first)


def _schema_together(parts: dict[str, Any]) -> Schema:
    categories = dict(parts["categories"])
    expect(len(categories) == len(parts["categories"]), "each feature once", parts["categories"])
    return Schema(parts["names"], categories, parts["named"])


SCHEMA = converted(
    record(names=tuple_of(TEXT), named=FLAG, categories=list_of(row_of(COUNT, tuple_of(TEXT)))),
    lambda schema: vars(schema) | {"categories": schema.categories.items()},
    _schema_together,
)

# Many trees' nodes share one set of arrays, so that ten thousand small trees cost no more than one
# large one. The core checks the structure.
_NODES = converted(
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
        "unlisted": [],
        **_core.joined_state(trees),
    },
    lambda state: _core.split_state(state, state["sizes"]),
)

_BLEND_PARTS = {
    "pooling": TEXT,
    "floor": NUMBER,
    "smoothing": NUMBER,
    "models": COUNT,
    "classes": COUNT,
    "regions": _only(_NODES),
    "corrections": list_of(_NODES),
}
BLEND = converted(
    record(**_BLEND_PARTS),
    lambda blend: dict(zip(_BLEND_PARTS, blend.arguments(), strict=True)),
    lambda parts: _core.Blend(*parts.values()),
)


def _group_apart(trees: list[Tree]) -> dict[str, Any]:
    if any(tree.preprocess is not None for tree in trees):
        raise Fault(
            "a tree read from a Pipeline holds the Pipeline's earlier steps, which JSON cannot "
            "store. Use pickle or skops, or read the trees from the last step alone"
        )
    return vars(trees[0]) | {"nodes": [tree.structure for tree in trees]}


def _group_together(parts: dict[str, Any]) -> list[Tree]:
    schema, classes, needs_names, structures = parts.values()
    check_trees(structures, schema, classes)
    return [Tree(structure, schema, classes, None, needs_names) for structure in structures]


def _groups(trees: list[Tree]) -> list[list[Tree]]:
    """The trees of one source share their schema and classes, which are then written once."""
    runs = groupby(trees, lambda tree: (id(tree.schema), id(tree.classes), tree.needs_names))
    return [list(run) for _, run in runs]


_GROUP = converted(
    record(schema=SCHEMA, classes=optional(LABELS), needs_names=FLAG, nodes=_NODES),
    _group_apart,
    _group_together,
)
TREE = _only(_GROUP)
TREES = converted(list_of(_GROUP), _groups, lambda groups: [t for group in groups for t in group])
