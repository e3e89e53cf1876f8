"""The migration of a version 1 file to version 2."""

from typing import Any

from combitree import _core
from combitree.saving.values import Fault, members_of

_COMBINER = ("model_names", "classes", "schema", "blend")
# The old kind: the new one and, for an estimator, the members that are its model.
_KINDS: dict[str, tuple[str, tuple[str, ...]]] = {
    "Tree": ("tree", ()),
    "list": ("trees", ()),
    "CombinationTree": ("combination_tree", _COMBINER),
    "BoostedCombination": ("boosted_combination", _COMBINER),
    "ConsensusTree": ("consensus", ("tree", "classes")),
    "MallowsMixture": ("mallows_mixture", ("trees", "taus", "weights", "features", "max_depth")),
    "MallowsModel": ("mallows_model", ()),
}


def migrated(kind: str, document: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Version 2's reader checks the members."""
    if kind not in _KINDS:
        raise ValueError(f"its kind is {kind[:40]!r}, but this release knows {', '.join(_KINDS)}")
    kind, model = _KINDS[kind]
    try:
        _add_defaults(document)
        if model:
            report = members_of(document, ("parameters", "fitted"))["fitted"]
            members = {name: report.pop(name) for name in model}
            if "blend" in members:
                _update_combiner(members, report)
            document = {"model": members, "report": report, "settings": document["parameters"]}
        if kind == "consensus":
            report["rivals"] = []
        if kind == "mallows_mixture":
            members["centers"] = members["trees"]
    except KeyError as absent:
        raise Fault(f"{absent} is missing") from None
    except (AttributeError, IndexError, TypeError, RecursionError):
        raise Fault("a member has the wrong type for version 1") from None
    return kind, document


def _update_combiner(model: dict[str, Any], report: dict[str, Any]) -> None:
    """What was not recorded is null, and combination/migration.py then does the rest."""
    blend = model["blend"]
    blend["width"] = blend.pop("classes")
    formula = blend.pop("pooling"), blend.pop("floor"), blend.pop("smoothing")
    blend["loss"], blend["settings"] = _core.formula_of_version1(*formula, blend["width"])
    model["model_columns"] = report["input_spreads"] = None
    if "n_leaves" in report:
        report |= dict.fromkeys(["region_outcomes", "region_losses", "split_recurrence"])


def _add_defaults(value: Any) -> None:
    """No feature was a date, no threshold had a short form, and no tree had a weight."""
    if isinstance(value, dict):
        if "schema" in value:
            value["schema"] |= {"times": [], "rounded": [], "gaps": []}
        if "needs_names" in value:
            value["weights"] = None
        for member in value.values():
            _add_defaults(member)
    elif isinstance(value, list) and value and isinstance(value[0], dict):
        for member in value:
            _add_defaults(member)
