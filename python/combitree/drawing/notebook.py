"""Pieces of HTML for notebooks."""

import base64
import html
import io
from typing import Any

from combitree.drawing.sketch import Sketch


def page(model: Any, body: str) -> str:
    return f"<div>{verbatim(repr(model))}{body}</div>"


def verbatim(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


def image(sketch: Sketch) -> str:
    """In an img, so that the SVG's styles and ids cannot reach the rest of the page."""
    svg = io.BytesIO()
    sketch.figure().savefig(svg, format="svg", facecolor="white", metadata={"Date": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return f'<img alt="tree diagram" style="max-width: 100%" src="{source}">'
