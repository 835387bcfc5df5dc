"""The real default models on a few lines, and a tiny random one against a NumPy twin."""

import json
import os
import subprocess
import sys
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from helpers import corpus_of, zipped
from safetensors.numpy import save_file
from scipy.special import erf, softmax

import lsc_core as lsc
from lsc_core._support.files import SHIPPED
from lsc_core.uses import maps, pretrained, semcor
from lsc_core.uses.encoder import Quotes
from lsc_core.uses.network import Network
from lsc_core.uses.transformer import ENGLISH, MULTILINGUAL

WORDS = ["[UNK]", "[CLS]", "[SEP]", "a", "b", "c", "d", "(", ")", ","]
WIDTH = 32


def quotes(word, *lines):
    return Quotes([(line, line.index(word), line.index(word) + len(word)) for line in lines])


@pytest.mark.parametrize(
    ("language", "model", "word", "lines"),
    [
        (
            None,
            ENGLISH,
            "bank",
            [
                "She paid the cheque into the bank, and asked for a loan.",
                "The bank raised its interest rate on savings.",
                "We sat on the grassy bank and watched the river.",
                "The boat drifted to the far (bank) of the stream.",
            ],
        ),
        (
            "de",
            MULTILINGUAL,
            "Bank",
            [
                "Die Bank gab ihm keinen Kredit für das neue Haus.",
                "Die Zinſen, welche die Bank ihren Kunden zahlt, ſind gering.",
                "Sie saß im Park auf einer hölzernen Bank unter den Bäumen.",
                "Er legte sich müde auf die Bank neben dem Ofen.",
            ],
        ),
    ],
)
def test_the_default_models_tell_two_senses_apart(language, model, word, lines):
    try:
        pretrained.find(model)
    except lsc.LscError:
        if os.environ.get("LSC_DATA"):
            raise
        pytest.skip("the model cannot be downloaded")
    encoder = lsc.Transformer(language=language)
    assert encoder.record["model"] == model and len(encoder.record["revision"]) == 40
    vectors = encoder.encode(quotes(word, *lines))
    alike = vectors @ vectors.T
    assert min(alike[0, 1], alike[2, 3]) > alike[:2, 2:].max() + 0.1
    with pytest.raises(lsc.LscError, match="cannot read this script"):
        encoder.encode(quotes("ᏣᎳᎩ", " ".join(["ᏣᎳᎩ", "ᎦᏬᏂᎯᏍᏗ", "ᎠᏂᏴᏫ", "ᏗᎪᏪᎵ"] * 3)))


def tiny_model(folder, kind="bert"):
    rng = np.random.default_rng(0)
    tables = {"word": len(WORDS), "position": 300, "token_type": 2}
    weights = {
        f"embeddings.{name}_embeddings.weight": rng.normal(size=(n, WIDTH)) for name, n in tables.items()
    }
    norms = ["embeddings"]
    for at in (f"encoder.layer.{i}" for i in range(3)):
        norms += [f"{at}.attention.output", f"{at}.output"]
        for part in ("query", "key", "value", "attention.output.dense", "intermediate.dense", "output.dense"):
            name = f"{at}.{part}" if "." in part else f"{at}.attention.self.{part}"
            weights[f"{name}.weight"] = rng.normal(0, WIDTH**-0.5, (WIDTH, WIDTH))
            weights[f"{name}.bias"] = rng.normal(0, 0.1, WIDTH)
    for name in norms:
        weights[f"{name}.LayerNorm.weight"], weights[f"{name}.LayerNorm.bias"] = rng.normal(
            [[1], [0]], 0.1, (2, WIDTH)
        )
    folder.mkdir()
    save_file(
        {name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
    config = {"hidden_size": WIDTH, "num_hidden_layers": 3, "num_attention_heads": 2, "hidden_act": "gelu"}
    (folder / "config.json").write_text(json.dumps(config | {"model_type": kind}))
    pieces = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    tokenizer = dict.fromkeys(["normalizer", "decoder"]) | {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": pieces
        | {"max_input_chars_per_word": 99, "vocab": {word: i for i, word in enumerate(WORDS)}},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return weights


def plain_encoder(folder, **options):
    """With a map that changes nothing."""
    identity = lsc.SenseMap("tiny", pretrained.find(folder).sha256, 2, 2, np.eye(WIDTH), np.zeros(WIDTH))
    return lsc.Transformer(folder, sense_map=identity, **options)


def twin(weights, words, first_position):
    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": [1, *map(WORDS.index, words), 2], "token_type": 0}
    rows["position"] = first_position + np.arange(len(words) + 2)
    x = norm(
        sum(weights[f"embeddings.{name}_embeddings.weight"][i] for name, i in rows.items()), "embeddings"
    )
    for at in ("encoder.layer.0", "encoder.layer.1"):
        q, k, v = (np.split(linear(x, f"{at}.attention.self.{p}"), 2, 1) for p in ("query", "key", "value"))
        heads = np.hstack([softmax(q[i] @ k[i].T / (WIDTH / 2) ** 0.5, 1) @ v[i] for i in range(2)])
        x = norm(x + linear(heads, f"{at}.attention.output.dense"), f"{at}.attention.output")
        inner = linear(x, f"{at}.intermediate.dense")
        x = norm(x + linear(inner * (1 + erf(inner / 2**0.5)) / 2, f"{at}.output.dense"), f"{at}.output")
    return maps.unit(x[1:-1])


@pytest.mark.parametrize(("kind", "first_position"), [("bert", 0), ("xlm-roberta", 2)])
def test_a_use_is_its_own_piece_within_its_window(tmp_path, kind, first_position):
    weights = tiny_model(tmp_path / "tiny", kind)
    found = plain_encoder(tmp_path / "tiny").encode(quotes("(c),", "d d a b (c), a a"))
    assert found[0] @ twin(weights, ["b", "(", "c", ")", ","], first_position)[2] > 0.998


def test_vectors_depend_on_neither_threads_nor_company_and_are_kept(tmp_path, monkeypatch):
    tiny_model(tmp_path / "tiny")
    rng = np.random.default_rng(0)
    lines = [" ".join([*rng.choice(WORDS[3:5], i % 4), "c", *rng.choice(WORDS[3:7], 2)]) for i in range(600)]
    together = plain_encoder(tmp_path / "tiny", threads=3).encode(quotes("c", *lines))
    encoder = plain_encoder(tmp_path / "tiny", threads=1)
    assert (encoder.encode(quotes("c", lines[7]))[0] == together[7]).all()
    monkeypatch.delattr(Network, "vectors")
    assert (encoder.encode(quotes("c", *lines[:500])) == together[:500]).all()


@pytest.mark.parametrize("file", pretrained.FILES)
def test_a_damaged_or_missing_file_is_named(tmp_path, file):
    tiny_model(folder := tmp_path / "tiny")
    (folder / file).write_bytes((folder / file).read_bytes()[:-20])
    with pytest.raises(lsc.LscError, match=f"{file} of the model tiny is damaged"):
        plain_encoder(folder).encode(quotes("c", "a c"))
    (folder / file).unlink()
    with pytest.raises(lsc.LscError, match=f"lacks {file}"):
        lsc.Transformer(folder)


def test_what_cannot_be_run_is_refused(tmp_path):
    tiny_model(tmp_path / "other", "gpt2")
    tiny_model(tmp_path / "tiny")
    shipped = SHIPPED / "data/maps/bert-base-uncased.npz"
    for make, message in [
        (lambda: lsc.Transformer(tmp_path / "other"), "of type gpt2"),
        (lambda: lsc.Transformer(tmp_path / "tiny", sense_map=shipped), "was fitted for google-bert"),
        (lambda: lsc.Transformer(tmp_path / "no/such/folder"), "neither a folder nor a public model"),
        (lambda: plain_encoder(tmp_path / "tiny", device="gpu"), "must be cpu or cuda"),
        (lambda: lsc.Transformer(language="mi"), "does not know the language 'mi': give an --encoder"),
        (lambda: lsc.Transformer(ENGLISH, "de-AT"), "does not know the language 'de': leave out"),
    ]:
        with pytest.raises(lsc.LscError, match=message):
            make()


def test_text_that_is_not_english_gets_the_multilingual_model(monkeypatch):
    monkeypatch.setattr("lsc_core.senses.reader.Transformer", lambda model, *args, **options: model)
    for text, model in [("the ship and the sea", None), ("das Schiff und die See", MULTILINGUAL)]:
        assert lsc.SenseReader(corpus_of((1950, text), (1960, f"{text} x"))).encoder == model


def test_a_hub_that_lacks_the_model_is_down_or_left_it_damaged(tmp_path):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            if "absent" in self.path:  # otherwise it hangs up
                self.send_response(404)
                self.send_header("X-Error-Code", "RepoNotFound")
                self.end_headers()

    kept = tmp_path / "hub/models--some--kept"
    for name in ("refs", "blobs", "snapshots"):
        (kept / name).mkdir(parents=True)
    (kept / "refs/main").write_text("a" * 40)
    tiny_model(snapshot := kept / "snapshots" / ("a" * 40))
    (snapshot / "model.safetensors").rename(blob := kept / "blobs" / ("0" * 64))
    (snapshot / "model.safetensors").symlink_to(blob)
    script = (
        "import time; time.sleep = lambda seconds: None\n"
        "from lsc_core.uses.pretrained import find\n"
        "for name in ('absent', 'unreachable', 'kept'):\n"
        "    try: find('some/' + name)\n"
        "    except ValueError as error: print(type(error).__name__, error)"
    )
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        names = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        names |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}"}
        done = subprocess.run([sys.executable, "-c", script], env=names, capture_output=True, text=True)
        server.shutdown()
    assert done.stderr == ""
    absent, unreachable, damaged = done.stdout.splitlines()
    assert absent == "LscError 'some/absent' is neither a folder nor a public model on Hugging Face."
    assert unreachable.startswith("LscError Could not download the model 'some/unreachable'")
    assert damaged.endswith(f"is damaged: delete {kept} to fetch it afresh.")


def test_the_gradient_is_that_of_the_loss():
    rng = np.random.default_rng(0)
    weights, inputs, same = rng.normal(size=(5, 3)), rng.normal(size=(12, 5)), np.arange(6) % 2 == 0

    def loss(weights):
        a, b = np.split(maps.unit(inputs @ weights), 2)
        chances = maps.same_sense((a * b).sum(axis=1))
        return -np.log(np.where(same, chances, 1 - chances)).mean()

    step = 1e-6 * rng.normal(size=weights.shape)
    expected = (loss(weights + step) - loss(weights - step)) / 2
    assert (maps.gradient(weights, inputs, same) * step).sum() == pytest.approx(expected, rel=1e-4)


def test_learning_finds_the_few_dimensions_that_hold_the_sense():
    rng = np.random.default_rng(0)
    senses = rng.integers(4, size=2000)
    vectors = np.hstack([np.eye(4)[senses] + rng.normal(0, 0.1, (2000, 4)), rng.normal(50, 9, (2000, 12))])
    pairs = rng.integers(1000, size=(4000, 2))
    weights, bias = maps.learn(vectors, pairs, senses[pairs[:, 0]] == senses[pairs[:, 1]], np.ones(4000))
    a, b = np.split(lsc.SenseMap("", "", 1, 1, weights, bias)(vectors[1000:]), 2)
    assert np.mean(((a * b).sum(axis=1) > 0.55) == np.equal(*np.split(senses[1000:], 2))) > 0.98


def test_a_model_without_a_map_has_one_fitted_once(data, tmp_path, monkeypatch):
    tiny_model(tmp_path / "tiny")
    monkeypatch.setattr("lsc_core.uses.transformer.Fitting", partial(lsc.Fitting, sentences=200))
    first = lsc.Transformer(tmp_path / "tiny").record
    monkeypatch.delattr("lsc_core.uses.transformer.Fitting")
    assert lsc.Transformer(tmp_path / "tiny").record == first and first["layers"] == 2


def test_semcor_as_nltk_packs_it(tmp_path, monkeypatch):
    sentence = (
        '<s snum="1"><wf pos="DT">Old_Tom</wf><wf pos="POS">\'s</wf>\n'
        '<wf lemma="dog" lexsn="1:05:00::">dogs</wf><punc>.</punc></s>'
    )
    (tmp_path / "semcor.zip").write_bytes(zipped({"semcor/brown1/tagfiles/br-a01.xml": sentence}))
    monkeypatch.setenv("LSC_DATA", str(tmp_path))
    assert semcor.read().to_numpy().tolist() == [
        ["br-a01", "Old Tom's dogs.", 10, 14, "dog", "1:05:00::", "1", "1:05"]
    ]
