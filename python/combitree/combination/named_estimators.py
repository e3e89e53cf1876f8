"""Parameters for a list of (name, estimator), reachable as `name` and `name__parameter`."""

from typing import Any, Self

from combitree.model import Model


class NamedEstimators(Model):
    estimators: Any

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        params: dict[str, Any] = super().get_params(deep)
        for name, estimator in self._pairs() if deep else ():
            params[name] = estimator
            if hasattr(estimator, "get_params"):
                params |= {f"{name}__{key}": v for key, v in estimator.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        if "estimators" in params:
            self.estimators = params.pop("estimators")
        if any(name in params for name, _ in self._pairs()):
            self.estimators = [(name, params.pop(name, old)) for name, old in self._pairs()]
        super().set_params(**params)
        return self

    def _pairs(self) -> list[tuple[str, Any]]:
        """Empty if `estimators` is malformed: only fit may complain about that."""
        try:
            return [(name, estimator) for name, estimator in self.estimators]
        except (TypeError, ValueError):
            return []

    def _active_estimators(self) -> list[tuple[str, Any]]:
        pairs = self._pairs() if isinstance(self.estimators, list | tuple) else []
        names = [name for name, _ in pairs]
        if not pairs or not all(isinstance(name, str) for name in names):
            raise ValueError(
                f"estimators must be a list of (name, estimator) pairs; got {self.estimators!r}"
            )
        for name in names:
            if names.count(name) > 1 or "__" in name or name in self.get_params(deep=False):
                raise ValueError(
                    f"the estimator name {name!r} is repeated, contains '__', or is also a "
                    "parameter's name; choose another"
                )
        active = [pair for pair in pairs if not (isinstance(pair[1], str) and pair[1] == "drop")]
        if not active:
            raise ValueError("every estimator is 'drop'; keep at least one")
        return active
