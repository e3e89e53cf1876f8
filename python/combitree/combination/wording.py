"""Each loss in words, for printouts and plots."""

from typing import NamedTuple

from combitree import _core


class _Words(NamedTuple):
    heading: str
    blended: str  # What the weights multiply.
    measure: str
    formula: str


_LOG_ODDS = "log-odds = intercept + sum of weight * ln((p + s) / (1 - p + s))"
_SUM = "intercept + sum of weight * forecast"
_WORDS = {
    "two_classes": _Words("Logit pooling", "log-odds", "log loss", _LOG_ODDS),
    "scores": _Words("Logit pooling", "log-odds", "log loss", _LOG_ODDS),
    "many_classes": _Words(
        "Logit pooling",
        "log-probabilities",
        "log loss",
        "ln(probability) = intercept + sum of weight * ln(p + s), up to a constant",
    ),
    "one_against_rest": _Words(
        "Logit pooling",
        "log-odds",
        "log loss",
        "ln(probability) = intercept + sum of weight * ln((p + s) / (1 - p + s)) / 2, "
        "up to a constant",
    ),
    "brier": _Words(
        "Brier pooling",
        "probabilities",
        "Brier score",
        "probability = sum of weight * p, clipped and scaled to sum to one",
    ),
    "squared_error": _Words("Blend", "forecast", "squared error", f"answer = {_SUM}"),
    "absolute_error": _Words("Blend", "forecast", "absolute error", f"answer = {_SUM}"),
    "quantile": _Words("Blend", "forecast", "pinball loss", f"quantile = {_SUM}, then sorted"),
}


def heading(blend: _core.Blend) -> str:
    return _WORDS[blend.loss].heading


def blended(blend: _core.Blend) -> str:
    return _WORDS[blend.loss].blended


def measure(blend: _core.Blend) -> str:
    return _WORDS[blend.loss].measure


def formula(blend: _core.Blend, names: list[str]) -> list[str]:
    """The lines from which a reader can work out a prediction."""
    lines, settings = [_WORDS[blend.loss].formula], blend.settings
    if "(p + s)" in lines[0]:
        lines.append(f"p is a model's probability, and s = {settings['smoothing'][0]:.3g}")
    if blend.loss == "scores":
        scales = (settings[key] for key in ("offset", "slope", "origin", "lowest", "highest"))
        lines += [
            f"log-odds of {name}'s p = {offset:z.4g} {slope:+z.4g} * (score - {origin:.10g}), "
            f"with the score held between {lowest:.6g} and {highest:.6g}"
            for name, offset, slope, origin, lowest, highest in zip(names, *scales, strict=True)
        ]
    if clip := settings.get("clip", [0])[0]:
        lines.append(f"forecasts are first held within {clip:g} median deviations of their median")
    if settings.get("by_spread", [0])[0]:
        lines[0] = lines[0].replace("intercept", "intercept * spread")
        lines.append("spread is the mean gap between a row's forecasts and their mean")
    return lines
