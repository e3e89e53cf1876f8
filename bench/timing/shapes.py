"""Synthetic problems, varied along one axis at a time."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from scipy.special import ndtri, softmax

LEVELS = np.array([0.1, 0.5, 0.9])


@dataclass(frozen=True)
class Shape:
    rows: int = 30_000
    features: int = 20
    models: int = 4
    classes: int = 2
    table: str = "NumPy"
    threads: int = 2

    def __str__(self) -> str:
        changed = [
            value if isinstance(value, str) else f"{value:,} {field.name}"
            for field in fields(self)
            if (value := getattr(self, field.name)) != field.default
        ]
        return ", ".join(changed).replace("1 threads", "1 thread") or "base"


@dataclass(frozen=True)
class Problem:
    X: Any
    y: np.ndarray
    probas: np.ndarray  # Or the predictions of a number or its quantiles.

    def stacked(self) -> Any:
        """X beside the probabilities, for a peer. Strings become categories, which it needs."""
        two_classes = self.probas.shape[2:] == (2,)
        probas = (self.probas[..., 1] if two_classes else self.probas).reshape(len(self.y), -1)
        if isinstance(self.X, np.ndarray):
            return np.c_[self.X, probas]
        frame = self.X if isinstance(self.X, pd.DataFrame) else self.X.to_pandas()
        frame = frame.astype(dict.fromkeys(frame.columns[-5:], "category"))
        return pd.concat([frame, pd.DataFrame(probas).add_prefix("p")], axis=1)

    def first_row(self) -> "Problem":
        return Problem(self.X[:1], self.y[:1], self.probas[:1])


def problem(shape: Shape, seed: int = 0) -> Problem:
    """Each model sees the true scores through noise, which is low on its own half of the space."""
    rng, truth = np.random.default_rng(seed), np.random.default_rng(12345)
    X = rng.standard_normal((shape.rows, shape.features))
    scores = np.sin(X[:, :5] @ truth.normal(0, 0.6, (5, shape.classes))) * 2
    y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    probas = np.empty((shape.rows, shape.models, shape.classes))
    for model in range(shape.models):
        noise = np.where(X[:, [-1 - model % shape.features]] > 0, 1.6, 0.3)
        probas[:, model] = softmax(scores + noise * rng.standard_normal(scores.shape), axis=1)
    return Problem(_table(X, shape.table), y, probas)


def numeric_problem(shape: Shape, levels: np.ndarray | None = None, seed: int = 0) -> Problem:
    """The same for a number. With `levels`, each model gives those quantiles."""
    rng, truth = np.random.default_rng(seed), np.random.default_rng(12345)
    X = rng.standard_normal((shape.rows, shape.features))
    signal = 2 * np.sin(X[:, :5] @ truth.normal(0, 0.6, 5))
    noise = np.where(X[:, -1 - np.arange(shape.models) % shape.features] > 0, 1.6, 0.3)
    predictions = signal[:, None] + noise * rng.standard_normal(noise.shape)
    if levels is not None:
        predictions = predictions[:, :, None] + ndtri(levels)
    y = signal + rng.standard_normal(shape.rows)
    return Problem(_table(X, shape.table), y, np.ascontiguousarray(predictions))


def _table(X: np.ndarray, kind: str) -> Any:
    if kind == "NumPy":
        return X
    frame = pd.DataFrame(X).add_prefix("x")
    for name in frame.columns[-5:]:
        frame[name] = np.array([*"abcdefghijkl"])[(2 * frame[name] + 6).clip(0, 11).astype(int)]
    return frame if kind == "pandas" else pl.from_pandas(frame)
