"""Numbers the features, categories and classes of many trees alike, matching them by name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from combitree import _core
from combitree.data.labels import LabelIndex, label_text
from combitree.data.schema import Schema
from combitree.tree import Tree

_RENAME = "read_trees(source, rename={old: new})"


@dataclass(frozen=True)
class Aligned:
    """`frame` is the first of the `structures` as a Tree, with names that fit them all."""

    structures: list[_core.Tree]
    frame: Tree

    def tree(self, structure: _core.Tree) -> Tree:
        return replace(self.frame, structure=structure)


def align(trees: Sequence[Tree]) -> Aligned:
    # The trees of one source share these objects, so each is looked at once.
    sources: dict[tuple[int, int, int], list[int]] = {}
    for index, tree in enumerate(trees):
        key = id(tree.schema), id(tree.classes), id(tree.preprocess)
        sources.setdefault(key, []).append(index)
    groups = [[trees[index] for index in indices] for indices in sources.values()]
    firsts = [group[0] for group in groups]
    _require_one_preprocessing(firsts)
    schema, classes = _common_schema(groups), common_classes([t.classes for t in firsts])

    structures = [tree.structure for tree in trees]
    for first, indices in zip(firsts, sources.values(), strict=True):
        if translation := _translation(first, schema, classes):
            for index in indices:
                structures[index] = _core.translated(structures[index], *translation)
    needs_names = all(tree.needs_names for tree in firsts) or any(
        tree.schema.names != schema.names for tree in firsts
    )
    frame = Tree(structures[0], schema, classes, trees[0].preprocess, needs_names)
    return Aligned(structures, frame)


def _require_one_preprocessing(trees: Sequence[Tree]) -> None:
    steps = {id(tree.preprocess): tree.preprocess for tree in trees}
    if len(steps) == 1:
        return
    import joblib  # Slow to import.

    if len(set(map(joblib.hash, steps.values()))) > 1:
        raise ValueError(
            "trees come from Pipelines whose earlier steps differ, so their splits are on "
            "different scales. Fit those steps once and share them, or fit the trees on raw columns"
        )


def _common_schema(groups: Sequence[Sequence[Tree]]) -> Schema:
    schemas = [group[0].schema for group in groups]
    if all(schema == schemas[0] for schema in schemas):
        return schemas[0]
    if len({schema.named for schema in schemas}) > 1:
        raise ValueError(
            "trees mixes trees that name their features with trees fitted on bare arrays. Name "
            f"them with read_trees(source, feature_names=[...]) or {_RENAME}"
        )
    if not schemas[0].named and len(widths := sorted({len(s.names) for s in schemas})) > 1:
        raise ValueError(
            f"trees were fitted on arrays of {widths[0]} and of {widths[-1]} columns, which cannot "
            "be matched by position. Name them with read_trees(source, feature_names=[...])"
        )
    names = _union([schema.names for schema in schemas], "feature")
    labels: dict[str, list[tuple[str, ...]]] = {}
    numeric: set[str] = set()
    for schema, group in zip(schemas, groups, strict=True):
        for feature in {feature for tree in group for feature in tree.structure.features}:
            if feature in schema.categories:
                labels.setdefault(schema.names[feature], []).append(schema.categories[feature])
            else:
                numeric.add(schema.names[feature])
    if both := sorted(numeric & labels.keys()):
        raise ValueError(
            f"trees split on {both[0]!r} both as a number and as a category. Fit them with one "
            f"type for it, or tell the two apart with {_RENAME}"
        )
    categories = {
        i: tuple(sorted(set().union(*_spelled_alike(labels[name]))))
        for i, name in enumerate(names)
        if name in labels
    }
    times = {names.index(s.names[f]): kind for s in schemas for f, kind in s.times}
    return Schema(tuple(names), categories, schemas[0].named, tuple(times.items()))


def common_classes(given: Sequence[NDArray[Any] | None]) -> NDArray[Any] | None:
    arrays = [classes for classes in given if classes is not None]
    if not arrays:
        return None
    if len(arrays) < len(given):
        raise ValueError("trees mixes classification trees with regression trees; give one kind")
    # A file gives labels as text. A fitted model's own types win, where they cover every class.
    arrays.sort(key=lambda array: isinstance(array[0], str))
    texts = list(dict.fromkeys(_spelled_alike([tuple(map(label_text, a)) for a in arrays])))
    names = _union(texts, "class")
    _require_linked(texts)
    if len(texts) == 1:
        return arrays[0]
    typed = {label_text(v): v for a in arrays for v in a.tolist() if not isinstance(v, str)}
    return np.array(
        sorted(typed[n] for n in names) if typed.keys() >= set(names) else sorted(names)
    )


def _spelled_alike(lists: Sequence[Sequence[str]]) -> list[tuple[str, ...]]:
    """Each list of labels, with one that an earlier list spells otherwise, such as TRUE for True or
    1.0 for 1, in that spelling."""
    known: dict[str, None] = {}
    respelled = {}
    for labels in dict.fromkeys(map(tuple, lists)):
        index = LabelIndex(known, "a tree")
        places = map(index.find, labels)
        found = [
            own if at is None else index.texts[at] for own, at in zip(labels, places, strict=True)
        ]
        respelled[labels] = tuple(found) if len(set(found)) == len(labels) else labels
        known |= dict.fromkeys(respelled[labels])
    return [respelled[tuple(labels)] for labels in lists]


def _union(lists: Iterable[Sequence[str]], kind: str) -> list[str]:
    """In order of first appearance."""
    spellings: dict[str, set[str]] = {}
    union: dict[str, None] = {}
    for names in dict.fromkeys(lists):
        for name in names:
            others = spellings.get(name.casefold(), set()) if name not in union else set()
            if others and (clashes := sorted(others.difference(names))):
                raise ValueError(
                    f"trees name one {kind} {clashes[0]!r} and another {name!r}, which differ only "
                    f"in case. Make them agree, or differ more, with {_RENAME}"
                )
            spellings.setdefault(name.casefold(), set()).add(name)
            union[name] = None
    return list(union)


def _require_linked(class_lists: Sequence[Sequence[str]]) -> None:
    linked, rest = set(class_lists[0]), list(class_lists[1:])
    while rest:
        apart = [names for names in rest if linked.isdisjoint(names)]
        if len(apart) == len(rest):
            raise ValueError(
                f"trees have no class in common: some predict {sorted(linked)[:8]} and others "
                f"{list(apart[0][:8])}. Match the labels with {_RENAME}"
            )
        linked.update(name for names in rest if names not in apart for name in names)
        rest = apart


def _translation(tree: Tree, schema: Schema, classes: NDArray[Any] | None) -> tuple[Any, ...]:
    """The arguments of _core.translated, or none if the tree can stay as it is."""
    own = tree.schema
    columns = [0]
    if classes is not None and tree.classes is not None:
        columns = _label_places(tree.classes, classes)
    width = 1 if classes is None else len(classes)
    if own.names == schema.names and not own.categories and columns == list(range(width)):
        return ()
    features = _places(own.names, schema.names)
    codes = {
        feature: _label_places(labels, schema.categories.get(features[feature], ()))
        for feature, labels in own.categories.items()
    }
    return features, columns, codes, width


def _label_places(labels: Iterable[Any], among: Iterable[Any]) -> list[int]:
    places = map(LabelIndex(among, "a tree").find, map(label_text, labels))
    return [-1 if place is None else place for place in places]


def _places(names: Iterable[str], among: Iterable[str]) -> list[int]:
    place = {name: index for index, name in enumerate(among)}
    return [place.get(name, -1) for name in names]
