"""One function for each figure: a table in, a matplotlib `Figure` out."""

from lsc_core.plots.neighbours import neighbours
from lsc_core.plots.paper import (
    injection_curves,
    injection_schedule,
    noise,
    peak_histograms,
    period_sizes,
    smoothness,
    stable_curves,
)

__all__ = [
    "injection_curves",
    "injection_schedule",
    "neighbours",
    "noise",
    "peak_histograms",
    "period_sizes",
    "smoothness",
    "stable_curves",
]
