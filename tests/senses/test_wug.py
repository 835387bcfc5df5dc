import numpy as np
import pandas as pd
import pytest
from helpers import zipped
from scipy import stats
from test_senses import PLAN, SYLLABLES, Topics, sense_documents
from test_transformer import quotes, tiny_model

import lsc_core as lsc
from lsc_core._support.files import SHIPPED
from lsc_core.runner import kernels

RESEARCH = SHIPPED / "notebooks" / "research"

GOLD = {"gainer": (0.6, 1), "loser": (0.55, 1), "shifter": (0.7, 0), "steady": (0.1, 0), "single": (0, 0)}


def graph_files():
    """Contexts begin with a quotation mark that is never closed, as in the published sets."""
    rows = [(year, line.strip()) for year, text, _ in sense_documents(12) for line in text.split(".")]
    files = {"toy/stats/opt/stats_groupings.csv": "lemma\tchange_graded\tchange_binary\n"}
    for word, (graded, binary) in GOLD.items():
        uses, senses = "identifier\tgrouping\tcontext\tindexes_target_token\n", "identifier\tcluster\n"
        for i, (year, line) in enumerate(row for row in rows if word in row[1]):
            start = 1 + line.index(word)
            uses += f'{i:03}\t{1 + (year >= 1970)}\t"{line}\t{start}:{start + len(word)}\n'
            senses += f"{i:03}\t{SYLLABLES.index(line[:2]) if i % 9 else -1}\n"
        files |= {f"toy/data/{word}/uses.csv": uses, f"toy/clusters/opt/{word}.csv": senses}
        files["toy/stats/opt/stats_groupings.csv"] += f"{word}\t{graded}\t{binary}\n"
    return files


def load(tmp_path, files):
    (tmp_path / "toy.zip").write_bytes(zipped(files))
    return lsc.wug.load(tmp_path / "toy.zip")


def test_known_senses_get_full_marks(tmp_path):
    graphs = load(tmp_path, graph_files())
    words, uses = lsc.wug.answer(graphs, encoder=Topics())
    assert list(words)[:3] == ["word", "graded", "binary"] and list(uses) == ["word", "identifier", "sense"]
    scores = lsc.wug.score(graphs, words, uses)["value"]
    assert scores["accuracy"].tolist() == [1, 0.6] and scores["ARI"].tolist() == [1, 0.2]
    gold = [GOLD[word][0] for word in words["word"]]
    assert scores["Spearman", "sense score"] == pytest.approx(stats.spearmanr(words["graded"], gold)[0])
    steady = words.set_index("word").loc["steady"]
    assert PLAN["steady"][0] > 0 and abs(steady["graded"]) < 0.05 and steady["pairwise"] > 0.4


def test_a_folder_of_uses_alone_gets_the_same_answers(tmp_path):
    for name, content in graph_files().items():
        if "/data/" in name:
            (tmp_path / name).parent.mkdir(parents=True)
            (tmp_path / name).write_text(content, "utf-8-sig", newline="\r\n")
    bare = lsc.wug.load(tmp_path / "toy")
    found = lsc.wug.answer(bare, encoder=Topics())
    for ours, theirs in zip(
        found, lsc.wug.answer(load(tmp_path, graph_files()), encoder=Topics()), strict=True
    ):
        pd.testing.assert_frame_equal(ours, theirs)
    with pytest.raises(lsc.LscError, match="has no labels"):
        lsc.wug.score(bare, *found)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.txt": "text"}, "no data/WORD/uses.csv"),
        ({"data/a/uses.csv": "identifier,grouping,context\n"}, "needs the column 'identifier'"),
        ({"data/a/uses.csv": "identifier\tgrouping\tcontext\tindexes_target_token\n1\t1\ta\tx\n"}, "Line 2"),
    ],
)
def test_bad_sets(tmp_path, files, message):
    with pytest.raises(lsc.LscError, match=message):
        load(tmp_path, files)


def test_the_rand_index_of_a_worked_example():
    # Of 6 pairs, 1 is joined by both, 2 and 1 by each: (1 - 1/3) / (3/2 - 1/3).
    assert lsc.wug.rand(np.array([0, 0, 1, 1]), np.array([0, 0, 1, 2])) == pytest.approx(4 / 7)


@pytest.mark.parametrize(("name", "words"), [("dwug_en", 46), ("nordiachange1", 40), ("rusemshift1", 71)])
def test_the_published_sets_are_read_whole(data, name, words):
    graphs = lsc.wug.load(data / f"wug/{name}.zip")
    assert set(graphs.uses["word"]) == set(graphs.truth["graded"].dropna().index)
    assert len(graphs.truth) == words
    starts = [text[a:b].lower()[:2] == word[:2] for word, _, _, text, a, b in graphs.uses.to_numpy()]
    assert np.mean(starts) > 0.95


def test_the_notebook_with_the_default_model(data, tmp_path):
    load(tmp_path, graph_files())
    parameters = {"data": "toy.zip", "language": "en", "out": "out"}
    kernels.run(RESEARCH / "wug.ipynb", parameters, tmp_path / "executed.ipynb", folder=str(tmp_path))
    assert pd.read_csv(tmp_path / "out/wug.csv")["value"].notna().tolist() == [True] * 6
    assert len(pd.read_csv(tmp_path / "out/uses.csv")) == 96 * len(GOLD)


def test_the_notebook_that_fits_a_map(data, tmp_path):
    tiny_model(tmp_path / "tiny")
    parameters = {"model": "tiny", "layers": 1, "sentences": 500, "out": "out"}
    kernels.run(RESEARCH / "sense_map.ipynb", parameters, tmp_path / "executed.ipynb", folder=str(tmp_path))
    encoder = lsc.Transformer(tmp_path / "tiny", sense_map=tmp_path / "out/tiny.npz")
    assert encoder.record["layers"] == 1 and encoder.encode(quotes("c", "a c b")).shape == (1, 96)
