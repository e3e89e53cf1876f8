"""The data and base models of the ARPACC paper's section 4.

The paper trains on 500 rows and tests on 2,000, and fits its combiners to the base models'
predictions for their own training rows.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.stats import entropy
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier


def ring_probability(X: NDArray[np.float64]) -> NDArray[np.float64]:
    """The chance of class 1 at each point."""
    return (np.cos(2 * np.pi * np.hypot(X[:, 0], X[:, 1])) + 1) / 2


def rings(rows: int, rng: np.random.Generator) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Points uniform on [-1, 1]², and their classes. The paper gives no domain; this one fits."""
    X = rng.uniform(-1, 1, (rows, 2))
    return X, (rng.random(rows) < ring_probability(X)).astype(np.int64)


def splus_tree(y: NDArray[np.int64]) -> DecisionTreeClassifier:
    """The defaults of S-Plus's `tree`, where a split must gain 1% of the root's deviance."""
    root_bits = entropy(np.unique(y, return_counts=True)[1], base=2)
    return DecisionTreeClassifier(
        criterion="entropy",
        min_samples_leaf=5,
        min_samples_split=10,
        min_impurity_decrease=0.01 * root_bits,
        random_state=0,
    )


def small_net(seed: int) -> MLPClassifier:
    """Three logistic hidden units and no decay. Like the paper's, it stops after 100 quasi-Newton
    steps, often with a ConvergenceWarning."""
    return MLPClassifier(
        (3,), activation="logistic", solver="lbfgs", alpha=0, max_iter=100, random_state=seed
    )
