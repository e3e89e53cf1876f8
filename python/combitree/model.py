"""What combitree's models share: a picture in notebooks, and care for their pickled state."""

from inspect import Parameter, signature
from typing import TYPE_CHECKING, Any

from sklearn import get_config
from sklearn.base import BaseEstimator

if TYPE_CHECKING:
    from combitree.drawing.sketch import Sketch


class Model(BaseEstimator):
    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle from an earlier release lacks the parameters that came later.
        parameters = signature(type(self)).parameters.values()
        defaults = {p.name: p.default for p in parameters if p.default is not Parameter.empty}
        super().__setstate__(defaults | state)
        if self._is_fitted():
            self._migrate()
            self._check_restored()

    def _migrate(self) -> None:
        """Bring the fitted attributes that an earlier release stored up to date."""

    def _check_restored(self) -> None:
        """Raise a ValueError unless the fitted attributes fit together."""

    def _is_fitted(self) -> bool:
        return any(name.endswith("_") and not name.startswith("_") for name in vars(self))

    def _sketch(self, max_depth: int | None = None) -> "Sketch":
        """The picture for `plot.tree`. Import `drawing` inside it, since matplotlib is slow to."""
        raise NotImplementedError

    def _html(self) -> str:
        """What a notebook shows of the fitted model."""
        from combitree.drawing.notebook import image

        return image(self._sketch())

    def _repr_html_inner(self) -> str:
        if not self._is_fitted():
            return str(super()._repr_html_inner())
        from combitree.drawing.notebook import page

        return page(self, self._html())

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle = {"text/plain": repr(self)}
        if get_config()["display"] == "diagram":
            bundle["text/html"] = self._repr_html_inner()
        return bundle
