"""Sliders and word boxes that leave a still picture behind for readers without a kernel."""

import html
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets
from IPython.display import DisplayHandle, display

from lsc_core._support.errors import LscError
from lsc_core.notebook.display import listing
from lsc_core.plots.style import Plot


class Explorer:
    """Controls above a result. A widget dies with its kernel, so the result is an output of its own."""

    def __init__(self, draw: Callable[..., Plot | str], controls: dict[str, ipywidgets.ValueWidget]) -> None:
        self._draw, self.controls, self._view = draw, controls, DisplayHandle()
        for control in controls.values():
            control.observe(lambda change: self._show(self._view.update), "value")

    def _ipython_display_(self) -> None:
        advice = ipywidgets.Label("If nothing changes below, run the cell again.")
        box = ipywidgets.VBox([*self.controls.values(), advice])
        still = {"text/plain": f"Run this cell to choose {listing(self.controls)}."}
        # `lsc lab` knows the controls by this mark, and saves only the sentence.
        display(box._repr_mimebundle_() | still, raw=True, metadata={"lsc_controls": True})
        self._show(self._view.display)

    def _show(self, send: Callable[..., None]) -> None:
        try:
            result = self._draw(**{name: _value(control) for name, control in self.controls.items()})
        except LscError as error:
            result = str(error)
        if isinstance(result, str):
            # Wrapping would break a concordance's columns.
            style = "line-height: 1.4; white-space: pre; overflow-x: auto"
            markup = f'<pre class="mathjax_ignore" style="{style}">{html.escape(result)}</pre>'
            send({"text/plain": result, "text/html": markup}, raw=True)
        else:
            send(result)


def explore(draw: Callable[..., Plot | str], **controls: str | tuple[Sequence[Any], Any]) -> Explorer:
    """Redraw as the controls change. A string makes a word box, and (choices, start) makes a slider."""
    return Explorer(draw, {name: _control(name, value) for name, value in controls.items()})


def _control(name: str, value: str | tuple[Sequence[Any], Any]) -> ipywidgets.ValueWidget:
    if isinstance(value, str):
        return ipywidgets.Text(value, description=name, continuous_update=False)
    choices, start = value
    return ipywidgets.SelectionSlider(options=choices, value=start, description=name, continuous_update=False)


def _value(control: ipywidgets.ValueWidget) -> Any:
    if not isinstance(control, ipywidgets.Text):
        return control.value
    if len(control.value.split()) != 1:
        raise LscError("Type one word, and press Enter.")
    return control.value.strip()
