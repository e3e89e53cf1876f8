"""Which of the stack's fit parameters reach which base model."""

from inspect import Parameter, signature
from typing import Any

from sklearn import get_config
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import process_routing
from sklearn.utils.validation import has_fit_parameter

_USE_ROUTING = "sklearn.set_config(enable_metadata_routing=True)"


def routed(
    stack: Any, estimators: list[tuple[str, Any]], given: dict[str, Any]
) -> dict[str, dict[str, Any]]:
    """Each model's keywords for fit. With metadata routing, a model gets what it asks for. Without,
    every step that can use sample weights gets them."""
    given = {key: value for key, value in given.items() if value is not None}
    if get_config()["enable_metadata_routing"]:
        routes = process_routing(stack, "fit", **given)
        return {name: dict(routes[name]["fit"]) for name, _ in estimators}
    if others := sorted(given.keys() - {"sample_weight", "groups"}):
        raise TypeError(f"fit got {others}, which can reach a model only with {_USE_ROUTING}")
    if "sample_weight" not in given:
        return {name: {} for name, _ in estimators}
    found = {}
    for name, estimator in estimators:
        keys = _weight_keys(name, estimator)
        if not keys:
            raise ValueError(
                f"sample_weight was given, but model {name!r} cannot take it; leave out the "
                f"weights or that model, or say who gets them with {_USE_ROUTING}"
            )
        found[name] = dict.fromkeys(keys, given["sample_weight"])
    return found


def _weight_keys(model: str, estimator: Any) -> list[str]:
    """Empty if the weights would not reach the step that predicts."""
    if isinstance(estimator, Pipeline):
        *earlier, (name, last) = estimator.steps
        keys = [f"{name}__{key}" for key in _weight_keys(model, last)]
        return keys and keys + _transformer_keys(model, earlier)
    inner = getattr(estimator, "estimator", getattr(estimator, "regressor", None))
    if isinstance(estimator, CalibratedClassifierCV) and hasattr(inner, "fit"):
        # By itself it would weight only the calibration, and go on with a warning.
        keys = _weight_keys(model, inner)
        return keys and sorted({"sample_weight", *keys})
    if has_fit_parameter(estimator, "sample_weight"):
        return ["sample_weight"]
    # scikit-learn's wrappers pass keywords on or raise. Another library's might swallow them.
    parameters = signature(estimator.fit).parameters.values()
    if type(estimator).__module__.startswith("sklearn.") and any(
        each.kind is Parameter.VAR_KEYWORD for each in parameters
    ):
        return _weight_keys(model, inner) if hasattr(inner, "fit") else ["sample_weight"]
    return []


def _transformer_keys(model: str, steps: list[tuple[str, Any]]) -> list[str]:
    keys = []
    for name, step in steps:
        parts = step.get_params() if hasattr(step, "get_params") else {}
        if isinstance(step, Pipeline):
            keys += [f"{name}__{key}" for key in _transformer_keys(model, step.steps)]
        elif _takes_weights(step):
            keys.append(f"{name}__sample_weight")
        elif inside := [key for key, part in parts.items() if _takes_weights(part)]:
            raise ValueError(
                f"sample_weight was given, but it cannot reach {inside[0]!r} inside step {name!r} "
                f"of model {model!r}; say who gets it with {_USE_ROUTING} and set_fit_request"
            )
    return keys


def _takes_weights(step: Any) -> bool:
    return hasattr(step, "fit") and bool(has_fit_parameter(step, "sample_weight"))
