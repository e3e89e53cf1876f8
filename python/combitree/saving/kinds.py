"""The kinds of model that a file can hold.

Files must load for ever: once a version is released, a change to a kind needs a new version, and
a migration from the old one. A new kind needs only its codec and a line in `_KINDS`.
"""

from importlib import import_module
from typing import Any

from combitree.saving.values import Codec
from combitree.tree import Tree

# kind: (the module in this package that has its codec in CODECS, the classes that it holds).
# Modules are imported on use, so that loading a Tree does not need scikit-learn.
_KINDS = {
    "tree": ("trees", ["Tree"]),
    "trees": ("trees", []),
    "combination_tree": ("combination", ["CombinationTree", "CombinationTreeRegressor"]),
    "boosted_combination": ("combination", ["BoostedCombination", "BoostedCombinationRegressor"]),
    "consensus": ("consensus", ["ConsensusTree"]),
    "mallows_mixture": ("consensus", ["MallowsMixture"]),
    "mallows_model": ("consensus", ["MallowsModel"]),
    "fidelity_path": ("consensus", ["FidelityPath"]),
    "site_counts": ("sites", ["SiteCounts"]),
    "site_report": ("sites", ["SiteReport"]),
    "selection_tree": ("selection", ["SelectionTree"]),
}
_KIND_OF_CLASS = {name: kind for kind, (_, names) in _KINDS.items() for name in names}


def codec_of(kind: str) -> Codec:
    if kind not in _KINDS:
        raise ValueError(f"its kind is {kind[:40]!r}, but this release knows {', '.join(_KINDS)}")
    codec: Codec = import_module(f"combitree.saving.{_KINDS[kind][0]}").CODECS[kind]
    return codec


def kind_of(model: Any) -> str:
    if isinstance(model, list | tuple) and all(type(tree) is Tree for tree in model):
        return "trees"
    name = type(model).__name__
    if type(model).__module__.startswith("combitree."):
        if name in _KIND_OF_CLASS:
            return _KIND_OF_CLASS[name]
        if name.startswith("LocalStacking"):
            raise TypeError(
                f"a {name} holds your own estimators, which JSON cannot store. Use pickle or skops "
                "for the whole of it, or save its combiner_ alone"
            )
    raise TypeError(
        f"model must be a {', '.join(_KIND_OF_CLASS)} or list of Trees; got {name}. Use read_trees "
        "for another library's trees, and pickle or skops for the rest"
    )
