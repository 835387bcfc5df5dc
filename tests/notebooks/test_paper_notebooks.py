"""The paper's notebooks show the method in their cells, and what they show is what they run."""

import ast
from unittest.mock import Mock

import nbformat
import pytest
from helpers import topic_documents, write_csv

import lsc_core as lsc
from lsc_core.notebook.parameters import assigned
from lsc_core.runner.commands import PAPER

MODELS = {"lsc.SGNS", "lsc.PPMI", "lsc.Aligned", "lsc.TemporalReferencing"}
SHOWN = {
    "2_noise": (
        "noise_test",
        {"lsc.Pairs", "embedding.train", "np.linalg.svd", "lsc.shuffle", "sgns_tr.fit"},
    ),
    "3_injection": ("injection_test", {"donor.replace", "lsc.inject", "sgns_tr.fit"}),
    "4_known_words": ("wsc_test", {"model.fit", "steps.mean"}),
}
"""Each notebook's experiment, and what it must have called before that."""
SETTINGS = {"periods": "1950,1960,1970", "dim": 12, "window": 3, "negative": 2, "sample": 0.01, "seed": 3}


def code_of(name):
    return [
        cell.source for cell in nbformat.read(PAPER / f"{name}.ipynb", 4).cells if cell.cell_type == "code"
    ]


def calls(source):
    return {ast.unparse(node.func) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call)}


@pytest.mark.parametrize("name", SHOWN)
def test_the_parts_come_before_the_experiment(name):
    (experiment, parts), cells = SHOWN[name], code_of(name)
    (at,) = [i for i, cell in enumerate(cells) if f"lsc.{experiment}" in calls(cell)]
    assert calls("\n".join(cells[:at])) >= MODELS | parts
    assert "assert" in cells[at]


@pytest.mark.parametrize("name", ["1_corpus", *SHOWN])
def test_no_cell_overwrites_a_setting(name):
    """A second run would take the new value for the setting."""
    assert not assigned("\n".join(code_of(name)[1:])).keys() & lsc.Study.DEFAULTS.keys()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return str(write_csv(tmp_path_factory.mktemp("toy") / "toy.csv", topic_documents(documents=40)))


@pytest.mark.parametrize("epochs", [None, 1])
@pytest.mark.parametrize("name", SHOWN)
def test_the_models_in_view_are_the_experiments_and_need_no_more_training(name, epochs, source, monkeypatch):
    # Two epochs for Experiments 1 and 3, and three for Experiment 2.
    tokens = len(lsc.read_corpus(source).tokens)
    monkeypatch.setitem(lsc.paper.PAPER_TOKENS, "COHA", 2 * tokens)
    monkeypatch.setitem(lsc.paper.PAPER_TOKENS, "COCA", 3 * tokens)
    study = lsc.Study(source, **SETTINGS, epochs=epochs)
    experiment = getattr(lsc, SHOWN[name][0])
    if name == "3_injection":
        experiment(expected := study.injection_models, study.injection_corpus, seed=study.seed)
    else:
        expected = study.models + study.recentred * (name == "2_noise")
        experiment(expected, study.corpus, study.targets, study.seed)

    monkeypatch.setattr(lsc.SGNS, "train", Mock(side_effect=AssertionError("trained again")))
    monkeypatch.setattr(lsc, SHOWN[name][0], spy := Mock(wraps=experiment))
    defaults, *cells = code_of(name)
    exec(defaults, names := {})
    names |= SETTINGS | {"corpus": source, "epochs": epochs}
    for cell in cells:
        for _ in range(1 if epochs else 2):  # every cell can be run again
            exec(cell, names)
    given = spy.call_args.args[0]
    assert given == expected
    assert [id(model) for model in given[:4]] == [
        id(names[n]) for n in ("sgns_al", "sgns_tr", "ppmi_al", "ppmi_tr")
    ]
