"""Colours and wording that every plot shares."""

import re
import textwrap
from typing import Any

from matplotlib.colors import to_hex, to_rgb

from combitree.tree.numbers import number_text

# Both are made for colour-blind readers: Petroff's ten, and Tol's muted nine. They differ so that a
# model's colour never means anything else.
_MODELS = "3f90da ffa90e bd1f01 94a4a2 832db6 a96b59 e76300 b9ac70 717581 92dadd".split()  # noqa: SIM905
_GROUPS = "332288 ddcc77 44aa99 cc6677 88ccee 882255 999933 117733 aa4499".split()  # noqa: SIM905
MOST_GROUPS = len(_GROUPS)
MARKERS = "os^DvP<X>p"
INK, MUTED, FAINT, STRIPE = "#1a1a1a", "#666666", "#cccccc", "#f4f4f4"
# Without these, matplotlib would read the text between two dollar signs as a formula.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


def model_colour(index: int) -> str:
    """After the tenth model the colours come again, paler each time."""
    lap, place = divmod(index, len(_MODELS))
    return tint(f"#{_MODELS[place]}", 0.7**lap)


def group_colour(index: int) -> str:
    """For classes, sites and mixture components. Those after the ninth are all grey."""
    return f"#{_GROUPS[index]}" if index < MOST_GROUPS else FAINT


def tint(colour: Any, strength: float) -> str:
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))


def ink_on(colour: Any) -> str:
    red, green, blue = to_rgb(colour)
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 0.52 else "white"


def shortened(name: Any, most: int = 24) -> str:
    """One line. A long name loses its middle, since similar names tend to differ at the end."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    if len(text) <= most:
        return text
    tail = (most - 1) // 3
    return f"{text[: most - 1 - tail]}…{text[-tail:]}"


class _NameWrapper(textwrap.TextWrapper):
    """Also breaks after underscores, which join the words of a Pipeline's names."""

    wordsep_re = re.compile(r"(\s+)|(?<=_)(?=[^\W_])")


def wrapped(text: Any, width: int, most_lines: int) -> list[str]:
    """Up to so many lines, shortened if it needs more."""
    most = width * most_lines
    if len(lines := _NameWrapper(width).wrap(shortened(text, most))) <= most_lines:
        return lines or [""]
    while len(lines := textwrap.wrap(shortened(text, most), width)) > most_lines:
        most -= 2
    return lines or [""]


def typeset(rule: str) -> str:
    return rule.replace(" <= ", " ≤ ").replace(" >= ", " ≥ ")


def signed(number: float, sign: str = "-") -> str:
    text = f"{number:{sign}z.2f}" if abs(number) < 99.995 else f"{number:{sign}.3g}"
    return text.replace("-", "\N{MINUS SIGN}")


def row_count(rows: float) -> str:
    return f"{rows:,.0f}" if 10 <= rows < 1e15 else number_text(round(rows, 1))


def three_digits(number: float) -> str:
    text = f"{number:,.0f}" if 99.95 <= abs(number) < 1e9 else f"{number:#.3g}"
    return text.replace("-", "\N{MINUS SIGN}") if number else "0"
