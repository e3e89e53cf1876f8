"""What combitree's models share: a picture in notebooks, and a check of their pickled state."""

from typing import Any

from sklearn import get_config
from sklearn.base import BaseEstimator


class Model(BaseEstimator):
    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self._is_fitted():
            self._check_restored()

    def _check_restored(self) -> None:
        """Raise a ValueError unless the fitted attributes fit together."""

    def _is_fitted(self) -> bool:
        return any(name.endswith("_") and not name.startswith("_") for name in vars(self))

    def _repr_html_inner(self) -> str:
        if not self._is_fitted():
            return str(super()._repr_html_inner())
        from combitree.plot.notebook import html_of  # Here, because plot imports the models.

        return html_of(self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle = {"text/plain": repr(self)}
        if get_config()["display"] == "diagram":
            bundle["text/html"] = self._repr_html_inner()
        return bundle
