"""One function for each figure: a table in, a matplotlib `Figure` out."""

from lsc_core.plots.changes import frequency, power, trajectory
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
    "frequency",
    "injection_curves",
    "injection_schedule",
    "neighbours",
    "noise",
    "peak_histograms",
    "period_sizes",
    "power",
    "smoothness",
    "stable_curves",
    "trajectory",
]
