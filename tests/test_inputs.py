"""Odd but realistic input gives the right result, a caution or a message."""

from helpers import topic_documents

import lsc_core as lsc
from lsc_core.workflow import findings


def test_a_handful_of_documents_has_no_power_curve():
    analysis = lsc.Analysis(topic_documents(years=(1950, 1960), documents=1, sentences=600), threads=1)
    assert "too few ordinary words" in findings.power(analysis)
