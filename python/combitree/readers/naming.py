"""The options of `read_trees`, applied to trees that share one schema and one set of classes."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree.data.labels import is_missing, label_text
from combitree.data.schema import Schema
from combitree.tree import Tree
from combitree.tree.nodes import NO_ANSWER, Nodes


def as_labels(classes: Iterable[Any], argument: str = "classes") -> NDArray[Any]:
    labels = _listed(classes, argument)
    if any(not np.isscalar(label) or is_missing(label) for label in labels):
        raise ValueError(f"{argument} must give strings or numbers as labels; got {labels!r}")
    _require_distinct(map(label_text, labels), argument)
    return np.array(labels)


def as_names(feature_names: Iterable[str], argument: str = "feature_names") -> tuple[str, ...]:
    names = tuple(map(str, _listed(feature_names, argument)))
    _require_distinct(names, argument)
    return names


def with_classes(trees: list[Tree], classes: NDArray[Any]) -> list[Tree]:
    if trees[0].classes is None:
        raise ValueError("classes was given, but the source is a regression model; leave it out")
    places = _places(list(map(label_text, trees[0].classes)), map(label_text, classes), "classes")

    def spread(tree: Tree) -> Tree:
        nodes = Nodes.of(tree.structure)
        largest = nodes.values.argmax(axis=1)  # Found first, as order settles ties.
        nodes.values = spread_columns(nodes.values, places[:-1], len(classes))
        labels = places[np.where(nodes.label < 0, largest, nodes.label)]
        nodes.label = np.where(nodes.label == NO_ANSWER, NO_ANSWER, labels)
        return replace(tree, structure=nodes.build(), classes=classes)

    return list(map(spread, trees))


def spread_columns(values: NDArray[Any], places: NDArray[Any], width: int) -> NDArray[np.float64]:
    """Column j of `values` moved to column places[j] of `width`, and zeros in the others."""
    wide = np.zeros((len(values), width))
    wide[:, places] = values
    return wide


def with_features(trees: list[Tree], names: tuple[str, ...]) -> list[Tree]:
    old = trees[0].schema
    if not old.named:
        if len(names) != len(old.names):
            raise ValueError(
                f"feature_names has {len(names)} names, but the model was fitted on "
                f"{len(old.names)} columns; give one name for each, in order"
            )
        schema = replace(old, names=names, named=True)
        return [replace(tree, schema=schema) for tree in trees]

    used = sorted({feature for tree in trees for feature in tree.structure.features})
    places = np.full(len(old.names) + 1, -1)
    places[[*used, -1]] = _places([old.names[f] for f in used], names, "feature_names")
    new = {feature: int(places[feature]) for feature in used}
    schema = Schema(
        names,
        {new[f]: labels for f, labels in old.categories.items() if f in new},
        times=tuple((new[f], kind) for f, kind in old.times if f in new),
        rounded=tuple((new[f], exact, short) for f, exact, short in old.rounded if f in new),
        gaps=tuple(new[f] for f in old.gaps if f in new),
    )

    def move(tree: Tree) -> Tree:
        nodes = Nodes.of(tree.structure)
        nodes.feature = places[nodes.feature]
        nodes.surrogates = [s._replace(feature=int(places[s.feature])) for s in nodes.surrogates]
        return replace(tree, structure=nodes.build(), schema=schema, needs_names=False)

    return list(map(move, trees))


def renamed(trees: list[Tree], rename: Mapping[Any, Any]) -> list[Tree]:
    if not isinstance(rename, Mapping):
        raise TypeError(f"rename must be a dict of old name: new name; got {type(rename).__name__}")
    new = {label_text(old): name for old, name in rename.items()}
    schema, classes = trees[0].schema, trees[0].classes
    if changed := [name for name in schema.names if name in new]:
        if trees[0].preprocess is not None:
            raise ValueError(
                f"rename cannot change the feature {changed[0]!r}, because a Pipeline's earlier "
                "steps name it; rename the columns of X and fit the Pipeline again"
            )
        names = as_names([new.get(name, name) for name in schema.names], "rename")
        if not schema.named and len(changed) < len(names):
            raise ValueError(
                "rename names only some columns of a model that was fitted without names; "
                "name them all with feature_names"
            )
        schema = replace(schema, names=names, named=True)
    if classes is not None and any(label_text(label) in new for label in classes):
        classes = as_labels([new.get(label_text(label), label) for label in classes], "rename")
    return [replace(tree, schema=schema, classes=classes) for tree in trees]


def _listed(values: Iterable[Any], argument: str) -> list[Any]:
    if isinstance(values, str | bytes | Set | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{argument} must be a list, in order; got {values!r}")
    return list(values)


def _require_distinct(names: Iterable[str], argument: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"{argument} gives the name {repeated[0]!r} twice; names must differ")


def _places(wanted: Sequence[str], given: Iterable[str], argument: str) -> NDArray[np.int64]:
    """Where each wanted name is among those given, and then -1, so that -1 maps to itself."""
    place = {name: index for index, name in enumerate(given)}
    if absent := [name for name in wanted if name not in place]:
        raise ValueError(
            f"{argument} lacks {absent[0]!r}, which the source uses. List it as the source "
            "spells it; rename= gives it another name"
        )
    return np.array([*(place[name] for name in wanted), -1])
