"""Sliders and word boxes that leave a still picture behind for readers without a kernel."""

import base64
import html
from collections.abc import Callable
from typing import Any

import ipywidgets

from lsc_core.errors import LscError
from lsc_core.plots.style import Plot

Result = Plot | str


class Explorer(ipywidgets.VBox):
    """Controls above a result. Its output also holds the first result, for viewers without widgets."""

    def __init__(self, draw: Callable[..., Result], controls: dict[str, ipywidgets.ValueWidget]) -> None:
        self._draw, self.controls = draw, controls
        self._still = self._render()
        self.view = ipywidgets.HTML(_as_html(*self._still))
        super().__init__([*controls.values(), self.view])
        for control in controls.values():
            control.observe(self._update, "value")

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return super()._repr_mimebundle_(**options) | self._still[0], self._still[1]

    def _update(self, change: object) -> None:
        try:
            self.view.value = _as_html(*self._render())
        except LscError as error:
            self.view.value = f'<p class="mathjax_ignore">{html.escape(str(error))}</p>'

    def _render(self) -> tuple[dict[str, Any], dict[str, Any]]:
        values = {name: control.value for name, control in self.controls.items()}
        result = self._draw(**{k: v.strip() if isinstance(v, str) else v for k, v in values.items()})
        if isinstance(result, Plot):
            png, size = result._repr_png_()
            data = {"text/plain": repr(result), "image/png": base64.b64encode(png).decode()}
            return data, {"image/png": size}
        lines = f'<pre class="mathjax_ignore" style="line-height: 1.4">{html.escape(result)}</pre>'
        return {"text/plain": result, "text/html": lines}, {}


def explore(draw: Callable[..., Result], **controls: str | tuple[list[Any], Any]) -> Explorer:
    """Redraw as the controls change. A string makes a word box, and (choices, start) makes a slider."""
    return Explorer(draw, {name: _control(name, value) for name, value in controls.items()})


def _control(name: str, value: str | tuple[list[Any], Any]) -> ipywidgets.ValueWidget:
    if isinstance(value, str):
        return ipywidgets.Text(value, description=name, continuous_update=False)
    choices, start = value
    return ipywidgets.SelectionSlider(options=choices, value=start, description=name, continuous_update=False)


def _as_html(data: dict[str, Any], metadata: dict[str, Any]) -> str:
    if "text/html" in data:
        return data["text/html"]
    return f'<img src="data:image/png;base64,{data["image/png"]}" width="{metadata["image/png"]["width"]}">'
