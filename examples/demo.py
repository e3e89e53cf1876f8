"""Combine three classifiers on real data, and print each region's weights.

The data are the UCI handwritten digits of Alpaydin and Kaynak, which ship with scikit-learn. The
task is to tell odd digits from even ones.
"""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import BernoulliNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from combitree import BoostedCombination, CombinationTree, LocalStackingClassifier


def main() -> None:
    digits = load_digits()
    y = np.where(digits.target % 2, "odd", "even")
    X_train, X_test, y_train, y_test = train_test_split(digits.data, y, stratify=y, random_state=0)
    models = [
        ("logistic", make_pipeline(StandardScaler(), LogisticRegression())),
        ("cart", DecisionTreeClassifier(max_leaf_nodes=8, random_state=0)),
        ("bayes", BernoulliNB(binarize=8)),
    ]
    combiners = {
        "global blend": CombinationTree(max_leaves=1),
        "combination tree": CombinationTree(max_leaves=8),
        "boosted": BoostedCombination(),
    }
    stacks = {
        name: LocalStackingClassifier(models, combiner, feature_names=digits.feature_names).fit(
            X_train, y_train
        )
        for name, combiner in combiners.items()
    }
    tree = stacks["combination tree"]
    print("Odd or even? The features are the pixels of an 8 x 8 image, from 0 (blank) to 16.\n")
    print(tree.export_text())
    print(f"\n{f'{len(y_test)} test rows':18}{'error':>8}{'log loss':>10}")
    for name, model in {**tree.named_estimators_, **stacks}.items():
        error, loss = 1 - model.score(X_test, y_test), log_loss(y_test, model.predict_proba(X_test))
        print(f"{name:18}{error:8.1%}{loss:10.3f}")


if __name__ == "__main__":
    main()
