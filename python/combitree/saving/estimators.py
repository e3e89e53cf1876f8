"""What the files of all estimators share."""

from collections.abc import Callable
from typing import Any

from sklearn.utils.validation import check_is_fitted

from combitree.model import Model
from combitree.saving.parameters import PARAMETERS
from combitree.saving.values import Codec, converted, members_of, record, within


def estimator(
    class_of: Callable[[dict[str, Any]], type[Model]],
    model: dict[str, Codec],
    report: dict[str, Codec],
) -> Codec:
    """`model` is all that predicting needs, and `report` what the fit found besides. Their keys are
    fitted attributes, without the last underscore. `class_of` is given the model's members."""

    def apart(fitted: Any) -> dict[str, Any]:
        check_is_fitted(fitted)
        fitted._check_restored()  # So that no file is written that load would refuse.
        return {
            "model": {name: getattr(fitted, f"{name}_", None) for name in model},
            "report": {name: getattr(fitted, f"{name}_") for name in report},
            "settings": fitted.get_params(deep=False),
        }

    def together(parts: dict[str, Any]) -> Any:
        fitted, settings = class_of(parts["model"])(), parts["settings"]
        known = fitted.get_params(deep=False)
        within("settings", lambda given: members_of(given, known, required=False), settings)
        members = parts["model"] | parts["report"]
        fitted.__setstate__(settings | {f"{name}_": value for name, value in members.items()})
        return fitted

    parts = record(model=record(**model), report=record(**report), settings=PARAMETERS)
    return converted(parts, apart, together)
