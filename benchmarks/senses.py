"""The sense encoder: its speed, its false alarms, and its place on the test bench.

    python benchmarks/senses.py speed --usual PYTHON [--threads 1]
    python benchmarks/senses.py shuffled [--corpus pm]
    python benchmarks/senses.py bench [--corpus pm] [--words 20]

PYTHON is that of another environment, which has torch and transformers.
"""

import argparse
import json
import subprocess
import time

import numpy as np
import pandas as pd

import lsc_core as lsc
from lsc_core._support import cache
from lsc_core.experiments.paper.noise import sample_words

# All twelve layers in float32, on whole sentences. Sorting them by length is a favour that few scripts do.
USUAL = """
import json, sys, time, torch
from transformers import AutoModel, AutoTokenizer
name, threads, uses = json.load(sys.stdin)
torch.set_num_threads(threads)
tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
def encode(uses):
    batch = tokenizer([text for text, _ in uses], padding=True, truncation=True, return_tensors="pt")
    with torch.inference_mode():
        states = model(**batch).last_hidden_state
    return [states[i, batch.char_to_token(i, start) or 0] for i, (_, start) in enumerate(uses)]
encode(uses[:4])
start = time.perf_counter(), time.process_time()
uses.sort(key=lambda use: len(use[0]))
for i in range(0, len(uses), 32):
    encode(uses[i : i + 32])
print(json.dumps([time.perf_counter() - start[0], time.process_time() - start[1]]))
"""


def speed(corpus: lsc.Corpus, options: argparse.Namespace) -> None:
    """Uses a second, from the corpus to their vectors, without the cache and once the model is loaded."""
    reader = lsc.SenseReader(corpus, threads=options.threads)
    words = sample_words(corpus, n=options.words or 4)
    read = [reader.senses(word).read for word in words]
    with cache.bypassed():
        reader.encoder.encode(read[0][[0]])
        start = time.perf_counter(), time.process_time()
        for uses in read:
            reader.encoder.encode(uses)
        times = {"ours": [time.perf_counter() - start[0], time.process_time() - start[1]]}
    counts = {"ours": sum(map(len, read))}
    if options.usual:
        sentences = [pair for uses in read for pair in _sentences(uses)][::3]
        job = json.dumps([reader.encoder.model.name, options.threads, sentences])
        done = subprocess.run(
            [options.usual, "-c", USUAL], input=job, capture_output=True, text=True, check=True
        )
        times["usual"], counts["usual"] = json.loads(done.stdout), len(sentences)
    rates = pd.DataFrame({name: counts[name] / np.array(times[name]) for name in times})
    rates.index = ["uses a second", "uses a second of processor time"]
    print((rates.assign(times=rates["ours"] / rates["usual"]) if options.usual else rates).round(1))


def _sentences(uses):
    """Each use's sentence as it was written, and the word's place in it."""
    bounds = uses.corpus.sentences
    ends = np.searchsorted(bounds, uses.places, side="right")
    for (left, word, right), place, end in zip(uses.lines(200), uses.places, ends, strict=True):
        before = " ".join(left.split()[::-1][: place - bounds[end - 1]][::-1])
        yield " ".join([before, word, *right.split()[: bounds[end] - place - 1]]), len(before) + 1


def shuffled(corpus: lsc.Corpus, options: argparse.Namespace) -> None:
    """The static test picks the words that chance has changed most, as it would in a real run."""
    corpus = lsc.shuffle_dates(corpus, options.seed)
    found = lsc.Analysis(corpus, senses=True, seed=options.seed, threads=options.threads).read_senses
    verdicts = pd.DataFrame([senses.verdict for senses in found.values()])
    print(
        verdicts["kind"].value_counts().to_string(),
        verdicts["score"].describe().round(3).to_string(),
        sep="\n",
    )


def bench(corpus: lsc.Corpus, options: argparse.Namespace) -> None:
    """The paper's first two experiments on a few words, beside the static test and the paper's best model."""
    count, seed, threads = options.words or 20, options.seed, options.threads
    models = [lsc.catalogue.SenseScore(threads=threads), lsc.catalogue.Detector(threads)]
    models.append(lsc.TemporalReferencing(lsc.SGNS(threads=threads)))
    noise = lsc.noise_test(models, corpus, sample_words(corpus, seed, count), seed).query("step")
    print(noise.pivot_table("distance", "model", "condition").round(4), flush=True)
    pairs = lsc.choose_pairs(corpus, seed)
    pairs = pairs.groupby("kind").sample(count // 2, random_state=seed).reset_index(drop=True)
    print(lsc.paper.injection.accuracy_table(lsc.injection_test(models, corpus, pairs, seed)).round(2))


def main() -> None:
    jobs = {job.__name__: job for job in (speed, shuffled, bench)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--corpus", default="pm")
    parser.add_argument("--words", type=int)
    parser.add_argument("--usual", metavar="PYTHON")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    jobs[options.job](lsc.read_corpus(options.corpus), options)


if __name__ == "__main__":
    main()
