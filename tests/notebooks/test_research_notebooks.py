import re

import nbformat
import pandas as pd
import pytest
from helpers import topic_documents, write_csv, write_semeval

import lsc_core as lsc
from lsc_core._support.files import SHIPPED
from lsc_core.runner import kernels
from lsc_core.runner.ablations import GRIDS
from lsc_core.runner.grid import read_grid

RESEARCH = SHIPPED / "notebooks" / "research"
NAMES = [model.name for model in lsc.catalogue.everything()]


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    source = write_csv(tmp_path_factory.mktemp("toy") / "toy.csv", topic_documents(documents=150))
    return {"corpus": str(source), "periods": "1950,1970"}


def execute(name, folder, **parameters):
    """What the notebook says. It must neither warn nor say "nan"."""
    path = RESEARCH / f"{name}.ipynb"
    notebook = kernels.run(path, parameters | {"out": "out"}, folder / "executed.ipynb", folder=str(folder))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.output_type == "stream"] == []
    said = " ".join(output.data.get("text/plain", "") for output in outputs)
    assert not re.search(r"\bnan\b", said)
    return said


def table(folder, name):
    return pd.read_csv(folder / f"out/{name}.csv", index_col=0)


def test_a_model_that_wraps_gensim_gets_a_scorecard(toy, tmp_path):
    said = execute("scorecard", tmp_path, **toy, dim=32, seeds=2)
    assert "gensim CBOW finds planted senses better than chance" in said
    assert "Frequency finds planted senses no better than chance" in said


def test_one_file_adds_a_model_to_the_leaderboard(toy, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import lsc_core as lsc\n"
        "class Narrow:\n"
        "    name = '<b>narrow'\n"
        "    def fit(self, corpus, targets, seed):\n"
        "        return lsc.Aligned(lsc.PPMI(), window=1).fit(corpus, targets, seed)\n"
    )
    gold = write_semeval(tmp_path / "labels")
    execute("leaderboard", tmp_path, **toy, models="all,mine:Narrow", gold=str(gold), dim=32, seeds=2)
    board = table(tmp_path, "leaderboard")
    assert sorted(board.index) == sorted([*NAMES, "<b>narrow"])
    assert board.drop(columns="known_words").notna().all(axis=None)
    assert (board["sensitivity_low"].drop("Frequency") > 0.5).all()
    assert str(tmp_path) not in (tmp_path / "out/records/leaderboard.json").read_text()


def test_learning_curves(toy, tmp_path):
    models = "SGNS-AL,SGNS-TR,PPMI-TR,Frequency"
    said = execute("small_corpora", tmp_path, **toy, models=models, sizes="50000,300000", dim=32, seeds=1)
    curves = table(tmp_path, "curves").set_index("tokens", append=True)["auc"]
    assert curves["SGNS-AL", 300_000] > curves["SGNS-AL", 50_000]
    assert curves["SGNS-AL (10 epochs)", 50_000] > curves["SGNS-AL", 50_000]
    assert re.search("Working at none: [^.]*Frequency", said)


def test_semeval_on_a_folder(tmp_path):
    folder = write_semeval(tmp_path / "mine")
    said = execute("semeval", tmp_path, language=str(folder), models="PPMI-TR", seeds=1)
    assert "for mine alone" in said
    assert (tmp_path / "out/answers/PPMI-TR/answer/task1/mine.txt").read_text().startswith("Mover\t1\n")


def test_semeval_on_latin(data, tmp_path):
    execute("semeval", tmp_path, models="Detector,Frequency")
    scores = table(tmp_path, "semeval")
    assert scores.at["All changed", "accuracy"] == 0.65
    # Only that it works: a tighter bound would invite tuning on these labels.
    assert scores.at["Detector", "spearman_low"] > 0


def test_ablations(toy, tmp_path):
    (tmp_path / "grids").mkdir()
    for name, values in {"seed": [0, 1], "window": [2, 5]}.items():
        (tmp_path / f"grids/{name}.yaml").write_text(f"corpus: pm\ndim: 32\n{name}: {values}")
    assert "take the seeds together" in execute("ablations", tmp_path, **toy, grids="grids")
    runs = table(tmp_path, "ablations").set_index(["value", "claim"], append=True)["ours"].sort_index()
    assert runs["seed", 0].equals(runs["window", 5])
    assert not runs["seed", 0].equals(runs["seed", 1])
    assert not runs["window", 2].equals(runs["window", 5])


def test_each_shipped_grid_varies_the_setting_that_it_is_named_for():
    grids = {file.stem: pd.DataFrame(read_grid(file)).nunique() for file in GRIDS.iterdir()}
    assert {name: counts[counts > 1].to_dict() for name, counts in grids.items()} == {
        name: {name: 5 if name == "seed" else 3} for name in ("seed", "dim", "window", "epochs")
    }


@pytest.mark.parametrize("name", ["leaderboard", "small_corpora", "ablations"])
def test_saved_outputs_are_for_pm(name):
    assert "These results are for pm" in nbformat.writes(nbformat.read(RESEARCH / f"{name}.ipynb", 4))
