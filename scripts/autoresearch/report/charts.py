"""Charts as inline SVG, drawn by Matplotlib. They take their colours from the page, and so follow light and dark."""

import io
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from markupsafe import Markup, escape
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Stand-ins, each replaced by the page's variable of the same name.
COLORS = {
    name: f"#0000{number:02x}"
    for number, name in enumerate(("line", "muted", "accent", "good", "bad", "warn", "card"), 1)
}
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "page",
    "text.parse_math": False,
    "font.size": 12,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": COLORS["line"],
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.formatter.useoffset": False,
    "grid.color": COLORS["line"],
    "xtick.color": COLORS["line"],
    "xtick.labelcolor": COLORS["muted"],
    "ytick.labelcolor": COLORS["muted"],
    "ytick.left": False,
}
LABEL_WIDTH = 7.5
"""Of one character of a tick's label, in points."""


class Chart(NamedTuple):
    """The same chart twice, so that its text is readable on a desktop and on a phone."""

    wide: Markup
    narrow: Markup


def chart(draw: Callable[[Axes], None], hints: Mapping[str, str] | None = None) -> Chart:
    """`hints` has the text that a point shows under the pointer, by the address that it links to."""
    with style.context(["default", STYLE]):
        return Chart(*(_inline(_svg(draw, *size), hints or {}) for size in ((960, 280), (330, 240))))


def _svg(draw: Callable[[Axes], None], width: int, height: int) -> str:
    figure = Figure(figsize=(width / 72, height / 72))
    axes = figure.add_subplot()
    draw(axes)
    # Matplotlib's own layout would draw everything twice to find this margin.
    left = 12 + LABEL_WIDTH * max(len(label.get_text()) for label in axes.get_yticklabels())
    figure.subplots_adjust(left / width, 26 / height, 1 - 16 / width, 1 - 10 / height)
    text = io.StringIO()
    figure.savefig(text, format="svg", transparent=True)
    return text.getvalue()


def _inline(svg: str, hints: Mapping[str, str]) -> Markup:
    svg = re.sub(r"<(metadata|style)\b.*?</\1>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    svg = re.sub(r' xmlns(:\w+)?="[^"]*"|(?<=<g) id="[^"]*"|font-family:[^;"]*;?|(?<=>)\s+(?=<)', "", svg)
    for name, color in COLORS.items():
        svg = svg.replace(color, f"var(--{name})")

    def with_hint(link: re.Match[str]) -> str:
        return f'<a href="{link[1]}" tabindex="-1"><title>{escape(hints[link[1]])}</title>'

    return Markup(re.sub(r'<a xlink:href="([^"]*)"[^>]*>', with_hint, svg))
