import json

import pandas as pd
import pytest
from helpers import run, write_csv
from test_senses import PLAN, Topics, sense_corpus, sense_documents

import lsc_core as lsc
from lsc_core.senses import ranking


@pytest.fixture(scope="module")
def corpus():
    return sense_corpus()


def test_words_whose_senses_changed_lead(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("lsc_core.senses.ranking.READ", 12)
    analysis = lsc.Analysis(corpus, senses=True, encoder=Topics(), out=tmp_path)
    changes = analysis.changes
    assert dict(changes[["word", "kind"]][:4].to_numpy()) == {
        "gainer": "new sense",
        "loser": "lost sense",
        "shifter": "shift of senses",
        "visitor": "new sense",
    }
    assert changes["kind"][4:].value_counts().to_dict() == {"": len(changes) - 12, "same sense": 8}
    assert (changes["sense_score"].isna() == (changes["kind"] == "")).all()
    plain = lsc.Analysis(corpus).changes.set_index("word")
    pd.testing.assert_frame_equal(changes.set_index("word").loc[plain.index, plain.columns], plain)

    lsc.report.save(analysis)
    saved = pd.read_csv(tmp_path / "senses.csv")
    assert ",".join(saved) == "word,sense,label,period,uses,share,share_low,share_high"
    assert list(saved["word"].unique()) == list(changes["word"][:12]) == list(analysis.read_senses)
    record = json.loads((tmp_path / "records/analyze.json").read_text())
    assert record["settings"]["encoder"] == {"model": "Topics"}


def test_a_word_has_the_same_senses_however_it_is_asked_for(corpus):
    asked = lsc.Analysis(corpus, senses=True, encoder=Topics(), words="steady,Gainer,nowhere")
    assert asked.changes["kind"].tolist() == ["new sense", "same sense", ""]
    alone = lsc.Analysis(corpus, encoder=Topics())
    table = alone.senses("gainer")
    pd.testing.assert_frame_equal(table[asked.sense_table.columns], asked.sense_table[: len(table)])
    assert "kind" not in alone.changes and alone.read_senses == {}
    new = alone.senses("gainer", every=True).query("sense == 2")
    assert new["share"].tolist() == pytest.approx(PLAN["gainer"], abs=0.1)
    assert new[["first", "last", "certain"]].iloc[0].tolist() == [1970, 1989, True]
    assert lsc.plots.senses(alone.senses("partisan", by="party")).axes[0].get_xlabel() == "Party"


def test_rare_words_that_changed_much_are_read_too(monkeypatch):
    monkeypatch.setattr(ranking, "READ", 4)
    rows = [("sure", 0.3), ("next", 0.2), ("third", 0.2), ("rare", 0.7), ("name", 0.9), ("chance", 0.8)]
    changes = pd.DataFrame(rows, columns=["word", "score"]).eval("changed = word != 'chance'")
    clean = pd.Series({word: word != "name" for word, _ in rows})
    assert ranking.to_read(changes, clean) == ["sure", "rare", "next", "third"]


def test_a_term_has_senses(corpus):
    line = lsc.SenseReader(corpus, Topics()).senses("single").uses().iloc[0]
    term = f"single {line['right'].split()[0]}"
    assert set(lsc.Analysis(corpus, encoder=Topics()).word_senses(term).uses()["word"]) == {term}


def test_the_command_stops_at_once_for_a_language_that_no_model_knows(tmp_path):
    source = write_csv(tmp_path / "toy.csv", sense_documents(5), ("date", "text", "party"))
    code, said = run("analyze", source, "--senses", "--language", "mi", "--out", tmp_path / "out")
    assert code and said.count("\n") == 1 and "does not know the language 'mi'" in said
