"""Sliders and word boxes that leave a still picture behind for readers without a kernel."""

import base64
import html
from collections.abc import Callable
from typing import Any

import ipywidgets

from lsc_core._support.errors import LscError
from lsc_core.plots.style import Plot


class Explorer(ipywidgets.VBox):
    """Controls above a result. Its output also holds the first result, for viewers without widgets."""

    def __init__(self, draw: Callable[..., Plot | str], controls: dict[str, ipywidgets.ValueWidget]) -> None:
        self._draw, self.controls, self.view = draw, controls, ipywidgets.HTML()
        self._still = self._redraw()
        super().__init__([*controls.values(), self.view])
        for control in controls.values():
            control.observe(lambda change: self._redraw(), "value")

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return super()._repr_mimebundle_(**options) | self._still[0], self._still[1]

    def _redraw(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Show the result, and return it as an output's data and metadata."""
        try:
            result = self._draw(**{name: _value(control) for name, control in self.controls.items()})
        except LscError as error:
            result = str(error)
        if isinstance(result, str):
            # Wrapping would break a concordance's columns.
            style = "line-height: 1.4; white-space: pre; overflow-x: auto"
            self.view.value = f'<pre class="mathjax_ignore" style="{style}">{html.escape(result)}</pre>'
            return {"text/plain": result, "text/html": self.view.value}, {}
        png, size = result._repr_png_()
        image = base64.b64encode(png).decode()
        self.view.value = f'<img src="data:image/png;base64,{image}" width="{size["width"]}">'
        return {"text/plain": repr(result), "image/png": image}, {"image/png": size}


def explore(draw: Callable[..., Plot | str], **controls: str | tuple[list[Any], Any]) -> Explorer:
    """Redraw as the controls change. A string makes a word box, and (choices, start) makes a slider."""
    return Explorer(draw, {name: _control(name, value) for name, value in controls.items()})


def _control(name: str, value: str | tuple[list[Any], Any]) -> ipywidgets.ValueWidget:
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
