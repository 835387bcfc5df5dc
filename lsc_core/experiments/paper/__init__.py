"""The three experiments of *Time-Out* (Dubossarsky et al. 2019), and its claims."""

from lsc_core.experiments.common import reported
from lsc_core.experiments.paper import claims, injection, noise, wsc

__all__ = ["claims", "injection", "noise", "reported", "wsc"]
