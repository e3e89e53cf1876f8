"""Tables 1 and 2 of the ARPACC paper, as means over seeds beside the paper's figures."""

import warnings
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from combitree import CombinationTree
from paper_data import rings, small_net, splus_tree

SEEDS = 20
# (classes, dimensions, rows): the paper's gains for the global blend and for ARPACC.
TABLE_1 = {
    (2, 2, 2000): (0.00, 0.16),
    (3, 3, 3000): (-0.03, 0.52),
    (5, 5, 5000): (1.00, 2.90),
    (6, 4, 2000): (0.42, 1.70),
    (10, 8, 2000): (1.72, 3.90),
}
TABLE_2 = {
    "CART": (12.8, 22.1),
    "Neural net": (17.8, 22.25),
    "Global blend": (12.6, 21.5),
    "ARPACC, 50 leaves": (11.0, 20.0),
    "The same, shrinkage 30": None,
}


def clusters(classes: int, dimensions: int, rows: int, rng: np.random.Generator) -> list[Any]:
    """A training and a test set of normal clusters, floored and turned by 45 degrees.

    The paper calls the second integer a variance. Then the classes hardly overlap, and its gains
    would be more than the whole error, so it is read here as a standard deviation.
    """
    mean, spread = rng.integers(1, 101, (2, classes, dimensions))
    y = np.arange(rows) % classes
    sets = []
    for _ in range(2):
        X = np.floor(rng.normal(mean[y], spread[y]))
        for first in range(dimensions - 1):
            X[:, first : first + 2] = X[:, first : first + 2] @ [[1, 1], [-1, 1]] / np.sqrt(2)
        sets.append((X, y))
    return sets


def errors(models: list[Any], sets: list[Any]) -> np.ndarray:
    """Percent error of each model and combiner on each set. All are fitted to the first set."""
    X, y = sets[0]
    fitted = [model.fit(X, y) for model in models]
    combiners = [CombinationTree.arpacc(n, shrinkage=m) for n, m in ((1, 0), (50, 0), (50, 30))]
    found = []
    for rows, labels in sets:
        probas = [model.predict_proba(rows) for model in fitted]
        if rows is X:
            combiners = [each.fit(X, y, probas) for each in combiners]
        answers = probas + [each.predict_proba(rows, probas) for each in combiners]
        found.append([100 * np.mean(answer.argmax(axis=1) != labels) for answer in answers])
    return np.array(found)


def table_1() -> None:
    print("| Classes | Dimensions | Rows | Global | Paper | ARPACC | Paper |")
    print("| --- " * 7 + "|")
    for shape, paper in TABLE_1.items():
        gains = []
        for seed in range(SEEDS):
            sets = clusters(*shape, np.random.default_rng(seed))
            multinomial = make_pipeline(StandardScaler(), LogisticRegression(C=1e4, max_iter=300))
            test = errors([splus_tree(sets[0][1]), multinomial], sets)[1]
            gains.append(test[:2].min() - test[2:4])
        mean, spread = np.mean(gains, axis=0), np.std(gains, axis=0, ddof=1)
        cells = [f"{mean[i]:.2f} ± {spread[i]:.2f} | {paper[i]:.2f}" for i in range(2)]
        print("|", " | ".join([*map(str, shape), *cells]), "|")


def table_2() -> None:
    runs = []
    for seed in range(SEEDS):
        rng = np.random.default_rng(seed)
        sets = [rings(500, rng), rings(2000, rng)]
        runs.append(errors([splus_tree(sets[0][1]), small_net(seed)], sets))
    mean, spread = np.mean(runs, axis=0), np.std(runs, axis=0, ddof=1)
    print("| Model | Training | Paper | Test | Paper |")
    print("| --- " * 5 + "|")
    for i, (name, paper) in enumerate(TABLE_2.items()):
        cells = [
            f"{mean[s, i]:.1f} ± {spread[s, i]:.1f} | {paper[s] if paper else ''}" for s in (0, 1)
        ]
        print("|", " | ".join([name, *cells]), "|")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    table_1()
    print()
    table_2()
