"""Each loss in words, for printouts and plots."""

from typing import NamedTuple

from combitree import _core


class _Words(NamedTuple):
    heading: str
    blended: str  # What the weights multiply.
    measure: str
    formula: str


_LOG_ODDS = "log-odds = intercept + sum of weight * ln((p + s) / (1 - p + s))"
# About the mean, so that the rounding of the printed weights costs little at any level.
_SUM = "mean + intercept + sum of weight * (forecast - mean)"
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
        lines += [_calibration(name, settings, k) for k, name in enumerate(names)]
    if blend.classifies:
        return lines
    lines.append("mean is that of a row's forecasts; a model that gave none is left out")
    if "level" in settings:
        lines[0] += " + slope * mean's distance from its usual level"
        lines.append("the slope starts at 0, and lets a region discount all the forecasts together")
    if clip := settings["clip"][0]:
        lines.append(
            f"forecasts are first held within {clip:g} median absolute deviations of their median"
        )
    if settings["by_spread"][0]:
        lines[0] = lines[0].replace("intercept", "intercept * spread")
        levels = ", averaged over the levels" * (blend.width > 1)
        lines.append(f"spread is the mean gap between a row's forecasts and their mean{levels}")
    return lines


def _calibration(name: str, settings: dict[str, list[float]], model: int) -> str:
    own = {key: values[model] for key, values in settings.items() if key != "smoothing"}
    if own["slope"] == own["offset"] == 0 and own["lowest"] == own["highest"]:
        return f"{name} had no record, so its score has no scale and counts as no answer"
    shaped = ("score", "ln|score|", "ln(score / (1 - score))")[int(own["shape"])]
    return (
        f"log-odds of {name}'s p = {own['offset']:z.4g} {_term(own['slope'], 4)} * "
        f"({shaped} {_term(-own['origin'], 12)}), "
        f"with the score held between {own['lowest']:.12g} and {own['highest']:.12g}"
    )


def _term(number: float, digits: int) -> str:
    return f"{'-' if number < 0 else '+'} {abs(number):.{digits}g}"
