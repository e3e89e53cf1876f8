"""Other programs' trees, read so that each predicts exactly what its maker predicts."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from combitree.readers.naming import as_labels, as_names, renamed, with_classes, with_features
from combitree.tree import Tree

__all__ = ["read_trees"]


def read_trees(
    source: Any,
    classes: Iterable[Any] | None = None,
    feature_names: Iterable[str] | None = None,
    rename: Mapping[Any, Any] | None = None,
) -> list[Tree]:
    """Read the trees of a fitted model or of an exported file.

    source: a scikit-learn tree, forest or Bagging of trees, also inside a search or as a
        Pipeline's last step; the path of a PMML file or of rpart's printout; or a Tree.
    classes: every class label, in the order wanted for `predict_proba`. Those that the source
        never saw get probability 0. For rpart's printout, give the factor's levels in R's order.
    feature_names: the names of X's columns, in order. They name the features of a model fitted on
        an array, and let a file's trees read an array.
    rename: {old: new} for features and classes. It applies last, and ignores names that the source
        lacks, so that one mapping can serve many sites.
    """
    labels = None if classes is None else as_labels(classes)
    names = None if feature_names is None else as_names(feature_names)
    if isinstance(source, Tree):
        trees = [source]
    elif isinstance(source, str | os.PathLike):
        from combitree.readers.files import read_file

        trees = read_file(source, labels)
    else:
        from combitree.readers.estimators import read_estimator  # Imports scikit-learn.

        trees = read_estimator(source, names)
    if labels is not None:
        trees = with_classes(trees, labels)
    if names is not None and trees[0].preprocess is None:
        trees = with_features(trees, names)
    return trees if rename is None else renamed(trees, rename)
