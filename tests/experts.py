"""Synthetic problems in which each model is good on its own part of the space."""

import numpy as np
from scipy.special import softmax


def experts(rows=600, features=4, models=2, classes=2, seed=0, local=True):
    """Return X, y, probas. Model k is sharp where x0 falls in its kth slice, else noise."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(-1, 1, (rows, features))
    scores = 2 * rng.normal(size=(rows, classes))
    y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    own = ((X[:, 0] + 1) / 2 * models).astype(int)[:, None] == np.arange(models)
    sharp = own if local else np.ones_like(own)
    noise = rng.normal(size=(rows, models, classes))
    logits = np.where(sharp[..., None], scores[:, None] + 0.5 * noise, 2 * noise)
    return X, y, softmax(logits, axis=2)


def forecasters(rows=1200, models=3, seed=0, local=True):
    """Return X, y, forecasts. Model k is sharp where x0 falls in its kth slice, else poor. The
    noise in y that no model can know has variance 0.25."""
    rng = np.random.default_rng(seed)
    X, truth = rng.uniform(-1, 1, (rows, 4)), 10 + 3 * rng.normal(size=rows)
    own = ((X[:, :1] + 1) / 2 * models).astype(int) == np.arange(models)
    errors = np.where(own & local, 0.3, 2) * rng.normal(size=(rows, models))
    return X, truth + 0.5 * rng.normal(size=rows), truth[:, None] + errors


def squared_error(answers, y):
    return np.mean((answers - y) ** 2)


def brier(p, y):
    return ((p - np.eye(p.shape[1])[y]) ** 2).sum(axis=1).mean()


def log_loss(p, y):
    return -np.log(p[np.arange(len(y)), y]).mean()
