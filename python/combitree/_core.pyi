from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

# runtime

def uses_avx2() -> bool: ...
def time_tasks(on: bool) -> float: ...
def require_memory(bytes: float, what: str) -> None: ...

# table

class Table:
    def __init__(self, *args: Any) -> None:
        """Table(matrix); Table(rows, width, {index: cells}, the indices of category codes); or
        Table(rows, width, by rows, indptr, indices, data) for a CSR or CSC matrix."""
    def only(self, features: list[int]) -> Table:
        """The same table, with every other column absent."""
    @property
    def rows(self) -> int: ...

# combination

MOST_MODELS: int
MOST_CLASSES: int
MOST_ROWS_TO_TUNE: int
BLOCKS: int

def optimal_weights(errors: NDArray[np.float64]) -> NDArray[np.float64]: ...
def deal_rows(
    rows: int, strata: NDArray[np.int32] | None, parts: int, seed: int
) -> NDArray[np.int8]: ...
def grow_tree(
    training: Any, folds: Any, options: dict[str, Any], threads: int, on_progress: Any
) -> dict[str, Any]: ...
def boost(
    training: Any, folds: Any, options: dict[str, Any], threads: int, on_progress: Any
) -> dict[str, Any]: ...
def formula_of_version1(
    pooling: str, floor: float, smoothing: float, classes: int, /
) -> tuple[str, dict[str, list[float]]]: ...

class Blend:
    """cpp/core/combination/losses/loss.hpp explains the words."""

    def __init__(
        self,
        loss: str,
        settings: dict[str, list[float]],
        models: int,
        width: int,
        regions: Tree,
        corrections: list[list[Tree]],
    ) -> None: ...
    def predict(self, table: Table, predictions: Any, threads: int) -> NDArray[np.float64]: ...
    def weights(self, table: Table, predictions: Any, threads: int) -> NDArray[np.float64]: ...
    def intercepts(self, table: Table, predictions: Any, threads: int) -> NDArray[np.float64]: ...
    def root_only(self) -> Blend: ...
    @property
    def loss(self) -> str: ...
    @property
    def settings(self) -> dict[str, list[float]]: ...
    @property
    def models(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def classifies(self) -> bool: ...
    @property
    def regions(self) -> Tree: ...
    @property
    def corrections(self) -> list[list[Tree]]: ...
    @property
    def features(self) -> list[int]: ...

# tree

# A state is a dict of the fields of combitree.tree.nodes.Nodes. Only that class uses these two.
def joined_state(trees: list[Tree]) -> dict[str, Any]: ...
def split_state(state: dict[str, Any], sizes: NDArray[np.int64]) -> list[Tree]: ...
def rounding_of(
    tree: Tree, table: Table, times: list[int], threads: int
) -> tuple[list[tuple[int, float, float]], list[int]]: ...
def check_features(trees: list[Tree], categories: list[int]) -> None:
    """`categories` has each feature's number of categories, or -1 for a numeric one."""

class Tree:
    def __init__(self, state: dict[str, Any]) -> None: ...
    def state(self) -> dict[str, Any]: ...
    def route(self, table: Table, threads: int, mark_refused: bool = False) -> NDArray[np.int32]:
        """Each row's last node. With `mark_refused`, it is ~node if that split refuses the row."""
    @property
    def size(self) -> int: ...
    @property
    def width(self) -> int: ...
    @property
    def n_leaves(self) -> int: ...
    @property
    def features(self) -> list[int]: ...
    @property
    def leaves(self) -> list[int]: ...

# consensus

DEEPEST_TREE_SPACE: int

class Overlay(TypedDict):
    """Flat arrays. cpp/core/consensus/metrics/overlay.hpp explains them."""

    distances: NDArray[np.float64]
    thresholds: NDArray[np.float64]
    holds: NDArray[np.uint8]
    means: NDArray[np.float64]
    scatter: NDArray[np.float64]

class Centre(TypedDict):
    tree: Tree
    overlay: NotRequired[Overlay]
    medoid: NotRequired[int]
    # (tau, log-likelihood, the probability within the radius, features)
    likelihood: NotRequired[tuple[float, float, float, list[int]]]

class Searched(TypedDict):
    tree: Tree
    smoothed: bool
    rivals: dict[int, float]

class Mixture(TypedDict):
    centres: list[Tree]
    taus: list[float]
    weights: list[float]
    responsibilities: list[NDArray[np.float64]]
    features: list[int]
    log_likelihood: float
    bics: list[tuple[int, float]]
    converged: bool

class Sample:
    def __init__(
        self, trees: list[Tree], weights: NDArray[np.float64], classifies: bool
    ) -> None: ...
    @property
    def features(self) -> list[int]: ...
    def has_own_labels(self) -> bool: ...
    def distances(
        self, table: Table | None, options: dict[str, Any], threads: int
    ) -> NDArray[np.float64]: ...
    def keep_routes(self, table: Table, threads: int) -> None: ...
    def means(self, table: Table, threads: int) -> NDArray[np.float64]: ...
    def overlay_by_paths(self, centre: Tree, topology: dict[str, Any]) -> Overlay: ...
    def overlay_on_rows(
        self, centre: Tree, ends: NDArray[np.int32], table: Table, weights: Any, threads: int
    ) -> Overlay: ...
    def consensus(self, table: Table | None, options: dict[str, Any], threads: int) -> Centre: ...
    def mixture(self, options: dict[str, Any], threads: int) -> Mixture: ...

class Mallows:
    def __init__(
        self, centre: Tree, tau: float, categories: dict[int, int], topology: dict[str, Any]
    ) -> None:
        """`categories` has an entry for each feature of the space, which is 0 for a number."""
    @property
    def log_normaliser(self) -> float: ...
    @property
    def mean_distance(self) -> float: ...
    def sample(self, count: int, seed: int, threads: int) -> list[Tree]: ...

def search_centre(
    sample: Sample | None,
    table: Table,
    answers: Any,
    ask: Any,
    weights: Any,
    options: dict[str, Any],
    threads: int,
) -> Searched:
    """ask({feature: cells}, rows) gets the table's rows and then synthetic ones, and returns the
    answers for the synthetic ones."""

def split_features(tree: Tree, max_depth: int) -> list[int]: ...
def root_values(trees: list[Tree]) -> NDArray[np.float64]: ...
def root_count(tree: Tree) -> float: ...
def translated(
    tree: Tree, features: list[int], classes: list[int], codes: dict[int, list[int]], width: int
) -> Tree: ...
def fit_selection(
    table: Table,
    regrets: NDArray[Any],
    weights: NDArray[Any],
    prices: NDArray[Any],
    folds: NDArray[Any],
    units: NDArray[Any],
    budget: float | None,
    options: dict[str, Any],
    threads: int,
) -> dict[str, Any]: ...
