"""Models to draw, and what a drawing shows."""

from functools import cache

import numpy as np
import pandas as pd
from matplotlib.text import Text
from sklearn.ensemble import RandomForestClassifier

from combitree import BoostedCombination, CombinationTree

LONG = "an unreasonably long name WITH WIDE LETTERS, as a spreadsheet may have, no. "
AWKWARD = ["<b>&amp;", "$x^$ or $\\nope$", "_'a' \"b\"", "--> \x00\n]]>"]


def problem(models=2, classes=2, prefix="", rows=1500):
    """Model k is the informed one in the k-th band of the first feature."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((rows, 3)), columns=[f"{prefix}{name}" for name in "abc"])
    X[f"{prefix}kind"] = rng.choice([f"{prefix}{name}" for name in "pqrst"], rows)
    y = rng.integers(classes, size=rows)
    probas = {}
    for k in range(models):
        informed = (X.iloc[:, 0] * models).astype(int).to_numpy() == k
        noise = rng.dirichlet(np.ones(classes), rows)
        truth = np.eye(classes)[y] * 0.7 + 0.3 * noise
        probas[f"{prefix}m{k}"] = np.where(informed[:, None], truth, noise)
    return X, np.array([f"{prefix}c{c}" for c in range(classes)])[y], probas


@cache
def combiner(leaves=2, models=2, classes=2, prefix="", pooling="logit", ccp_alpha=0):
    pooling = pooling if leaves < 10 else "brier"  # Which goes on splitting noise.
    model = CombinationTree(
        pooling, max_leaves=leaves, min_samples_leaf=5, shrinkage=5 if leaves < 10 else 0, n_jobs=1
    )
    return model.set_params(ccp_alpha=ccp_alpha).fit(*problem(models, classes, prefix))


@cache
def boosted(models=2, classes=2, prefix=""):
    return BoostedCombination(max_rounds=15, n_jobs=1).fit(*problem(models, classes, prefix))


@cache
def forest(classes=2, prefix="", trees=12):
    X, y, _ = problem(classes=classes, prefix=prefix, rows=400)
    return RandomForestClassifier(trees, random_state=0).fit(X.iloc[:, :3], y)


def drawn_texts(ax):
    """(string, extent) for each text that drawing the figure puts on it."""
    found, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            found[id(text)] = text.get_text(), text.get_window_extent(renderer)

    Text.draw = record
    try:
        ax.figure.canvas.draw()
    finally:
        Text.draw = draw
    return list(found.values())


def strings(ax):
    legend = ax.get_legend()
    return [text.get_text() for text in [*ax.texts, *(legend.get_texts() if legend else ())]]


def assert_legible(ax, within=None):
    """No text meets another, or leaves the figure."""
    words, boxes = zip(*drawn_texts(ax), strict=True)
    left, bottom, right, top = np.array([box.extents for box in boxes]).T
    page = (within or ax.figure).bbox.padded(0.5)
    inside = (left >= page.x0) & (right <= page.x1) & (bottom >= page.y0) & (top <= page.y1)
    assert [words[index] for index in np.flatnonzero(~inside)] == []
    reaches = (left[:, None] < right) & (bottom[:, None] < top)
    pairs = np.argwhere(np.triu(reaches & reaches.T, 1))
    assert [(words[first], words[second]) for first, second in pairs] == []
