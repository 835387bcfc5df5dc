"""Time our SGNS beside gensim's on the same tokens, settings and threads, and compare their quality.

    python benchmarks/sgns.py [--corpus pm] [--threads 1 2]

Run it with nothing else running. On pm it takes about 20 minutes, nearly all of them gensim's.
"""

import argparse
import hashlib
import tempfile
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import llvmlite.binding
import numpy as np
import pandas as pd
import threadpoolctl
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath

import lsc_core as lsc

LISTS = {"WordSim-353": "wordsim353.tsv", "SimLex-999": "simlex999.txt"}
EXTRA_SEEDS = (1, 2, 3, 4)  # one seed's score on these short lists is noisy


def quality(vectors: KeyedVectors) -> dict[str, float]:
    return {name: vectors.evaluate_word_pairs(datapath(file))[1][0] for name, file in LISTS.items()}


def without_gaps(corpus: lsc.Corpus) -> lsc.Corpus:
    """gensim closes up the places of dropped tokens, so give both the text without them."""
    kept = corpus.tokens >= 0
    return replace(
        corpus, tokens=corpus.tokens[kept], sentences=np.append(0, kept.cumsum())[corpus.sentences]
    )


def time_ours(corpus: lsc.Corpus, threads: int, seed: int) -> dict[str, object]:
    start = time.perf_counter()
    space = lsc.SGNS(threads=threads).train(lsc.Pairs(corpus), seed)
    seconds = time.perf_counter() - start
    bits = hashlib.sha256(space.vectors).hexdigest()[:8]
    return {"trainer": "lsc_core", "seconds": seconds, **quality(space.to_gensim()), "bits": bits}


def time_gensim(sentences: list[list[str]], file: Path | None, threads: int) -> dict[str, object]:
    settings = {"vector_size": 300, "window": 5, "negative": 5, "sample": 0, "epochs": 1, "min_count": 1}
    model = Word2Vec(sg=1, shrink_windows=False, workers=threads, seed=threads, **settings)
    model.build_vocab(sentences)
    source = {"corpus_file": str(file)} if file else {"corpus_iterable": sentences}
    start = time.perf_counter()
    model.train(**source, total_words=model.corpus_total_words, epochs=1)
    seconds = time.perf_counter() - start
    return {"trainer": f"gensim {'file' if file else 'iterator'}", "seconds": seconds, **quality(model.wv)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="pm")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    options = parser.parse_args()

    corpus = without_gaps(lsc.read_corpus(options.corpus, dated=False))
    words = np.array(corpus.vocabulary, object)
    sentences = [words[corpus.tokens[a:b]].tolist() for a, b in pairwise(corpus.sentences) if b > a]
    np.random.default_rng(0).shuffle(sentences)  # as ours does while it trains
    lsc.SGNS(dim=16).train(lsc.Pairs(lsc.read_corpus("sotu").period(1790)))  # compile
    features = llvmlite.binding.get_host_cpu_features()
    print(f"{corpus.name}: {len(corpus.tokens):,} tokens, {len(words):,} words")
    print(llvmlite.binding.get_host_cpu_name(), *(f for f in ("avx2", "avx512f", "neon") if features.get(f)))
    print("gensim's BLAS:", *{library.get("architecture") for library in threadpoolctl.threadpool_info()})

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "sentences.txt"
        file.write_text("\n".join(map(" ".join, sentences)), "utf-8")
        for threads in options.threads:
            rows.append({"threads": threads, "seed": 0, **time_ours(corpus, threads, 0)})
            for source in (None, file):
                rows.append({"threads": threads, "seed": threads, **time_gensim(sentences, source, threads)})
        rows += [
            {"threads": threads, "seed": seed, **time_ours(corpus, threads, seed)} for seed in EXTRA_SEEDS
        ]
    runs = pd.DataFrame(rows).fillna("")
    print(runs.round(3).to_string(index=False))

    ours, theirs = runs[runs["trainer"] == "lsc_core"], runs[runs["trainer"] != "lsc_core"]
    ratios = theirs.groupby("threads")["seconds"].min() / ours.groupby("threads")["seconds"].median()
    for threads, ratio in ratios.items():
        print(f"{threads} threads: {ratio:.1f} times the speed of gensim's faster mode")
    # With a file and several workers gensim lowers its rate only part of the way, which is another setting.
    iterator = runs[runs["trainer"] == "gensim iterator"]
    for name in LISTS:
        mean = ours.drop_duplicates("seed")[name].mean()
        print(f"{name}: ours {mean:.3f}, gensim {iterator[name].mean():.3f} (means over seeds)")
    print("Same bits on every thread count:", ours.loc[ours["seed"] == 0, "bits"].nunique() == 1)


if __name__ == "__main__":
    main()
