"""papermill's cell of parameters, when the cells of an executed notebook are run again by hand."""

import pytest

import lsc_core as lsc
from lsc_core.notebook.parameters import check_injected

CELLS = {
    "d": 'corpus = "sotu"\nseed = 0',
    "p": "# Parameters\nseed = 1",
    "e": '# Parameters\nseed = 2\ncorpus = "pm"',
    "m": "# Parameters\nsede = 1",
    "s": "study = lsc.Study.from_notebook(globals())",
    "o": "table = study.corpus.counts",
    "x": "table = (",
}


def ran(order):
    check_injected({"In": ["", *map(CELLS.get, order)]})


@pytest.mark.parametrize(
    "order", ["ds", "dps", "dpsops", "dpps", "dpsoes", "pdps", "doxps", "dmsps", "dpsdps"]
)
def test_cells_can_be_run_again_in_any_order(order):
    ran(order)


@pytest.mark.parametrize("order", ["dms", "dmss", "dmsms", "dmsdms", "dpsoms"])
def test_a_misspelling_stops_every_run(order):
    with pytest.raises(lsc.LscError, match="no parameter 'sede'"):
        ran(order)


@pytest.mark.parametrize("order", ["ps", "sps"])
def test_skipped_defaults_are_named(order):
    with pytest.raises(lsc.LscError, match="default settings first"):
        ran(order)
