"""Findings in plain words, and the pages that show them."""

from lsc_core.report import findings
from lsc_core.report.changes import save

__all__ = ["findings", "save"]
