"""Fitted models as HTML."""

import base64
import html
import io
from typing import Any

from combitree.combination.boosted import BoostedCombination
from combitree.consensus.mixture import MallowsMixture
from combitree.plot.combiners import unwrapped
from combitree.plot.tree_diagram import sketch_of


def html_of(model: Any) -> str:
    shown = unwrapped(model)
    if isinstance(shown, BoostedCombination):
        body = f"<pre>{html.escape(shown.export_text())}</pre>"
    elif isinstance(shown, MallowsMixture):
        body = "".join(
            f"<p>component {index}: {weight:.0%} of the sample</p>{_image(shown, index)}"
            for index, weight in enumerate(shown.weights_)
        )
    else:
        body = _image(shown)
    return f"<div><pre>{html.escape(repr(model))}</pre>{body}</div>"


def _image(model: Any, component: int | None = None) -> str:
    """In an img, so that the SVG's styles and ids cannot reach the rest of the page."""
    svg = io.BytesIO()
    figure = sketch_of(model, component=component).figure()
    figure.savefig(svg, format="svg", facecolor="white", metadata={"Date": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return f'<img alt="tree diagram" style="max-width: 100%" src="{source}">'
