"""Small corpora whose truth is known, and ways to feed them to the command."""

import csv
import gzip
import io
import zipfile
from itertools import groupby, pairwise, product

import nbformat
import numpy as np
from click.testing import CliRunner

import lsc_core as lsc
from lsc_core.notebook import parameters
from lsc_core.runner.cli import main

SYLLABLES = [a + b for a, b in product("bdfgklmnprstvz", "aeiou")]


def corpus_of(*documents, **options):
    return lsc.read_corpus(documents, **{"periods": 10, "min_count": 1} | options)


def sentences_of(corpus):
    """Lists of words, with None for a dropped token."""
    words = [*corpus.vocabulary, None]
    return [[words[t] for t in corpus.tokens[a:b]] for a, b in pairwise(corpus.sentences)]


def topic_documents(seed=0, years=(1950, 1960, 1970, 1980), documents=30, sentences=60):
    """A sentence has one of ten topics. "mover" goes from topic 0 to 1 halfway; "stayer" stays in 2."""
    rng = np.random.default_rng(seed)
    topics = [[SYLLABLES[t] + s for s in SYLLABLES[:40]] for t in range(10)]
    for i, year in enumerate(years):
        guests = {int(i >= len(years) / 2): "mover", 2: "stayer"}
        for _ in range(documents):
            text = []
            for topic in rng.integers(10, size=sentences):
                words = list(rng.choice(topics[topic], 9))
                if topic in guests and rng.random() < 0.6:
                    words.insert(rng.integers(10), guests[topic])
                text.append(" ".join(words) + ".")
            yield year, " ".join(text)


def run(*args):
    """The `lsc` command's exit code and output."""
    result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    return result.exit_code, result.output


def parameters_of(path):
    return list(parameters.parameters_of(nbformat.read(path, 4)))


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def write_csv(path, rows, header=("date", "text")):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_semeval(folder, suffix=""):
    """The task's layout, with "Mover" changed, nine words stable and one absent from the text."""
    names = {"mover": f"Mover{suffix}"}
    for number, (_, half) in enumerate(groupby(topic_documents(years=(1, 2)), lambda row: row[0]), 1):
        lines = [line.split() for _, text in half for line in text.split(".")]
        text = "".join(" ".join(names.get(word, word) for word in line) + "\n" for line in lines if line)
        (folder / f"corpus{number}/lemma").mkdir(parents=True)
        (folder / f"corpus{number}/lemma/text.txt.gz").write_bytes(gzip.compress(text.encode()))
    words = [names["mover"], "stayer", *("bo" + syllable for syllable in SYLLABLES[:8]), "null"]
    (folder / "truth").mkdir()
    (folder / "targets.txt").write_text("\n".join(sorted(words)))
    (folder / "truth/binary.txt").write_text("".join(f"{w}\t{int(i == 0)}\n" for i, w in enumerate(words)))
    (folder / "truth/graded.txt").write_text("".join(f"{w}\t{i / 10}\n" for i, w in enumerate(words[::-1])))
    return folder
