"""Slow, obvious versions of the metrics, and small trees to try them on.

An outline is None for a leaf, or (feature, left outline, right outline). A sketch adds what a real
tree needs: a leaf is its list of values, and a split is (feature, threshold or sets, left, right).
"""

from collections import Counter
from functools import cache
from itertools import combinations, product

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp

from combitree import Tree, _core
from combitree.data.schema import Schema
from combitree.tree.nodes import Way


def build(sketch, schema=None, classes=("a", "b"), fallback=Way.LEFT, count=10.0, labels=None):
    nodes, sets = [], []

    def add(part):
        index = len(nodes)
        nodes.append(None)
        if isinstance(part, list):
            nodes[index] = (-1, -1, -1, 0.0, count, np.array(part, float))
            return index
        feature, rule, *sides = part
        if isinstance(rule, tuple):
            sets.append((index, *rule))
        left, right = map(add, sides)
        rows = nodes[left][4] + nodes[right][4]
        value = (nodes[left][4] * nodes[left][5] + nodes[right][4] * nodes[right][5]) / (rows or 1)
        nodes[index] = (left, right, feature, 0.0 if isinstance(rule, tuple) else rule, rows, value)
        return index

    add(sketch)
    names = ("left", "right", "feature", "threshold", "count", "values")
    state = dict(zip(names, map(np.array, zip(*nodes, strict=True)), strict=True))
    state["fallback"] = np.full(len(nodes), fallback)
    state["label"] = np.full(len(nodes), -1) if labels is None else np.array(labels)
    structure = _core.Tree({**state, "sets": sets, "surrogates": []})
    return Tree(structure, schema or Schema.unnamed(3), classes and np.array(classes))


def chain(splits, offset=0.0):
    """A regression tree whose every right child splits again."""
    index = np.arange(2 * splits + 1)
    is_split = (index % 2 == 0) & (index < 2 * splits)
    state = {
        "left": np.where(is_split, index + 1, -1),
        "right": np.where(is_split, index + 2, -1),
        "feature": np.where(is_split, 0, -1),
        "threshold": index / 2 + offset,
        "fallback": np.zeros_like(index),
        "count": np.where(is_split, splits + 1 - index / 2, 1),
        "label": np.full_like(index, -1),
        "values": np.where(is_split, (index / 2 + splits) / 2, index // 2)[:, None],
    }
    return Tree(_core.Tree({**state, "sets": [], "surrogates": []}), Schema.unnamed(1))


def tree_of(outline, features=3):
    def sketch(part, low, high):
        if part is None:
            return [(low + high) / 2, 1 - (low + high) / 2]
        middle = (low + high) / 2
        return (part[0], middle, sketch(part[1], low, middle), sketch(part[2], middle, high))

    return build(sketch(outline, 0, 1), Schema.unnamed(features))


def outline_of(tree):
    state = tree.structure.state()

    def below(node):
        if state["left"][node] < 0:
            return None
        return int(state["feature"][node]), below(state["left"][node]), below(state["right"][node])

    return below(0)


@cache
def all_outlines(features, depth):
    if depth == 0:
        return [None]
    smaller = all_outlines(features, depth - 1)
    return [None, *product(range(features), smaller, smaller)]


@cache
def paths(outline):
    if outline is None:
        return frozenset()
    feature, *sides = outline
    below = {(feature, side, *path) for side in (0, 1) for path in paths(sides[side])}
    return frozenset({(feature,), *below})


def topology(a, b, weights=(1,), max_depth=99):
    depths = [len(path) // 2 + 1 for path in paths(a) ^ paths(b)]
    return sum(weights[min(depth, len(weights)) - 1] for depth in depths if depth <= max_depth)


def values(tree, X):
    return tree.predict(X)[:, None] if tree.classes is None else tree.predict_proba(X)


def partition(a, b, X):
    return ((values(a, X) - values(b, X)) ** 2).sum(axis=1).mean()


def matching(a, b, X):
    one, other = a.apply(X), b.apply(X)
    pairs = np.array(list(combinations(range(len(one)), 2))).T
    return np.mean((one[pairs[0]] == one[pairs[1]]) != (other[pairs[0]] == other[pairs[1]]))


def mallows_fit(centre, sample, space, weights=(1,), radius=np.inf):
    """The best tau for this centre, and the log-likelihood there."""
    shells = Counter(d for tree in space if (d := topology(centre, tree, weights)) <= radius)
    distances, log_counts = np.array(list(shells)), np.log(list(shells.values()))
    mean = np.mean([topology(centre, tree, weights) for tree in sample])
    if mean == 0:
        return np.inf, 0.0

    def excess(tau):
        logs = log_counts - tau * distances
        return np.exp(logs - logsumexp(logs)) @ distances - mean

    tau = 0.0 if excess(0) <= 0 else brentq(excess, 0, 200, xtol=1e-13)
    return tau, -len(sample) * (tau * mean + logsumexp(log_counts - tau * distances))


def all_partitions(X, thresholds, leaves):
    """Every way that a tree of at most so many leaves can divide the rows."""

    @cache
    def divide(rows, most):
        found = {frozenset([rows])}
        for (feature, threshold), share in product(thresholds, range(1, most)):
            left = tuple(row for row in rows if X[row, feature] <= threshold)
            right = tuple(row for row in rows if row not in left)
            if left and right:
                found |= {a | b for a in divide(left, share) for b in divide(right, most - share)}
        return found

    return divide(tuple(range(len(X))), leaves)
