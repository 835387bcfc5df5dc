"""One function for each figure: a table in, a matplotlib `Figure` out."""

from lsc_core.plots.bench import ablations, gains, learning_curves, scores, seeds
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
    verdicts,
)
from lsc_core.plots.questions import adopters, agreement, axis, differences, similarity, uses
from lsc_core.plots.senses import senses

__all__ = [
    "ablations",
    "adopters",
    "agreement",
    "axis",
    "differences",
    "frequency",
    "gains",
    "injection_curves",
    "injection_schedule",
    "learning_curves",
    "neighbours",
    "noise",
    "peak_histograms",
    "period_sizes",
    "power",
    "scores",
    "seeds",
    "senses",
    "similarity",
    "smoothness",
    "stable_curves",
    "trajectory",
    "uses",
    "verdicts",
]
