from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

# runtime

def uses_avx2() -> bool: ...
def require_memory(bytes: float, what: str) -> None: ...

# table

class Table:
    def __init__(self, *args: Any) -> None:
        """Table(matrix), or Table(rows, width, {index: cells or sparse (rows, values)})."""
    @property
    def rows(self) -> int: ...

# combination

MOST_MODELS: int
MOST_CLASSES: int

def optimal_weights(errors: NDArray[np.float64]) -> NDArray[np.float64]: ...
def deal_rows(labels: NDArray[np.int32], parts: int, seed: int) -> NDArray[np.int32]: ...
def grow_tree(
    training: Any, roles: NDArray[np.int8], options: dict[str, Any], threads: int, on_progress: Any
) -> dict[str, Any]: ...
def boost(
    training: Any, roles: NDArray[np.int8], options: dict[str, Any], threads: int, on_progress: Any
) -> dict[str, Any]: ...

class Blend:
    def __init__(
        self,
        pooling: str,
        floor: float,
        smoothing: float,
        models: int,
        classes: int,
        regions: Tree,
        corrections: list[list[Tree]],
    ) -> None: ...
    def arguments(self) -> tuple[str, float, float, int, int, Tree, list[list[Tree]]]: ...
    def predict(
        self, table: Table, probas: Any, names: list[str], threads: int
    ) -> NDArray[np.float64]: ...
    def weights(self, table: Table, threads: int) -> NDArray[np.float64]: ...
    def intercepts(self, table: Table, threads: int) -> NDArray[np.float64]: ...
    @property
    def pooling(self) -> str: ...
    @property
    def smoothing(self) -> float: ...
    @property
    def regions(self) -> Tree: ...
    @property
    def features(self) -> list[int]: ...

# tree

class TreeState(TypedDict):
    left: NDArray[np.int64]  # -1 at a leaf, else after the node itself
    right: NDArray[np.int64]
    feature: NDArray[np.int64]
    threshold: NDArray[np.float64]  # x <= threshold goes left
    fallback: NDArray[np.int64]  # combitree.splits.Way
    count: NDArray[np.float64]
    label: NDArray[np.int64]  # -1: the largest share
    values: NDArray[np.float64]  # (nodes, width)
    # (node, left codes, right codes), codes ascending
    sets: list[tuple[int, list[int], list[int]]]
    # (node, feature, threshold or None, left codes, right codes, reversed), in the order tried
    surrogates: list[tuple[int, int, float | None, list[int], list[int], bool]]
    # Only in trees that place categories on neither side: (node, 0 for its rule or k for its k-th
    # surrogate, codes that stay, codes refused, the Way of the rest or None if as for missing)
    unlisted: NotRequired[list[tuple[int, int, list[int], list[int], int | None]]]

def joined_state(trees: list[Tree]) -> TreeState:
    """The states end to end. Children are numbered in their own tree, and listed nodes overall."""

def split_state(state: TreeState, sizes: NDArray[np.int64]) -> list[Tree]: ...
def check_features(trees: list[Tree], categories: list[int]) -> None:
    """`categories` has each feature's number of categories, or -1 for a numeric one."""

class Tree:
    def __init__(self, state: TreeState) -> None: ...
    def state(self) -> TreeState: ...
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

class Metric:
    name: str

class Method:
    name: str

class Topology:
    def __init__(self, depth_weights: list[float], max_depth: int) -> None: ...
    @property
    def max_depth(self) -> int: ...

class ConsensusOptions:
    method: Method
    metric: Metric
    topology: Topology
    max_leaves: int
    fill: bool
    smooth: bool
    sharpen: bool
    radius: float | None
    seed: int

class MixtureOptions:
    def __init__(self, components: int, starts: int, max_iterations: int, seed: int) -> None: ...

class Appraisal(TypedDict):
    tree: Tree
    distances: NDArray[np.float64]
    # (node, share, the trees that agree, five quantiles of their thresholds)
    support: list[tuple[int, float, NDArray[np.int32], list[float] | None]]
    medoid: NotRequired[int]
    # (tau, log-likelihood, the probability within the radius, features)
    likelihood: NotRequired[tuple[float, float, float, list[int]]]

class Mixture(TypedDict):
    centres: list[Appraisal]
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
    def distances(
        self, table: Table | None, options: ConsensusOptions, threads: int
    ) -> NDArray[np.float64]: ...
    def consensus(
        self,
        table: Table | None,
        y: NDArray[np.float64] | None,
        options: ConsensusOptions,
        threads: int,
    ) -> Appraisal: ...
    def mixture(
        self,
        table: Table | None,
        y: NDArray[np.float64] | None,
        topology: Topology,
        fewest: int,
        options: MixtureOptions,
        threads: int,
    ) -> Mixture: ...

class Mallows:
    def __init__(
        self, centre: Tree, tau: float, categories: dict[int, int], topology: Topology
    ) -> None:
        """`categories` has an entry for each feature of the space, which is 0 for a number."""
    @property
    def log_normaliser(self) -> float: ...
    @property
    def mean_distance(self) -> float: ...
    def sample(self, count: int, seed: int, threads: int) -> list[Tree]: ...

def distances_from(tree: Tree, sample: Sample, topology: Topology) -> NDArray[np.float64]: ...
def split_features(tree: Tree, max_depth: int) -> list[int]: ...
def root_count(tree: Tree) -> float: ...
def translated(
    tree: Tree, features: list[int], classes: list[int], codes: dict[int, list[int]], width: int
) -> Tree: ...
