"""One look for every figure, which leaves the user's own matplotlib settings alone."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure

from lsc_core.plots.fonts import legible

# Okabe and Ito's colours stay distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"
GREY, SHADE = "#666666", "#EEEEEE"
DPI = 200

_COLOURS, _MARKERS = (ORANGE, BLUE, PINK, GREEN, RED, SKY), "os^Dv*"
_RC: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": False,
    "axes.facecolor": "white",
    "figure.facecolor": "white",
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,  # journals ask for TrueType
    "text.parse_math": False,  # a dollar sign in a word is a dollar sign
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw in the house style. Also a decorator, as `@styled()`."""
    with mpl.rc_context(_RC):
        yield


class Plot(Figure):
    """A figure that keeps its style when saved, and shows itself in a notebook without pyplot."""

    def draw(self, renderer: RendererBase) -> None:
        """As matplotlib's, with installed fonts for the scripts that its own lacks."""
        with legible(self):
            super().draw(renderer)

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        """As matplotlib's, in the house style."""
        with styled():
            super().savefig(*args, **kwargs)

    def render(self, format: str) -> bytes:
        """The figure as "png" or "pdf". It holds no date, so the same figure gives the same bytes."""
        file = io.BytesIO()
        self.savefig(
            file, format=format, dpi=DPI, metadata={"CreationDate": None} if format == "pdf" else None
        )
        return file.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return self.render("png"), {"width": round(self.get_figwidth() * 100)}


def line_style(i: int) -> dict[str, Any]:
    """The colour and marker of the i-th model, so that lines differ in grey print too."""
    return {"color": _COLOURS[i % len(_COLOURS)], "marker": _MARKERS[i % len(_MARKERS)]}
