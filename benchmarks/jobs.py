"""What the benchmarks time. Each job is a process of its own, so that its peak memory can be read."""

import json
import os
import subprocess
import sys
import time
from typing import Any

# A process's peak starts at its parent's, so the parent must be small.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(*command: object, **environment: object) -> dict[str, Any]:
    """A command's seconds as a whole process, its peak memory, and whatever JSON it prints last."""
    start = time.perf_counter()
    variables = os.environ | {name: str(value) for name, value in environment.items()}
    words = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, command)]
    *lines, peak = subprocess.check_output(words, env=variables, text=True).splitlines()
    whole = {"process": time.perf_counter() - start, "GB": int(peak) / 2**20}
    return whole | (json.loads(lines[-1]) if lines and lines[-1].startswith("{") else {})


def job(name: str, cache: object, /, **arguments: object) -> dict[str, Any]:
    """Measure one of the functions below."""
    return measure(__file__, name, json.dumps(arguments, default=str), LSC_CACHE=cache)


def read(file: str) -> Any:
    import lsc_core as lsc

    return lsc.read_corpus(file, dated=False, tokenised=True, min_count=1)


def ours(file: str, out: str, threads: int, seed: int, dim: int, sample: float) -> dict[str, float]:
    import lsc_core as lsc

    sgns, corpus = lsc.SGNS(dim, sample=sample, threads=threads), read(file)
    sgns.train(lsc.Pairs(lsc.read_corpus("sotu").period(1790)))  # load the compiled kernels
    start, busy = time.perf_counter(), time.process_time()
    pairs = lsc.Pairs(corpus)
    space = sgns.train(pairs, seed)
    result = {"seconds": time.perf_counter() - start, "busy": time.process_time() - busy}
    space.save_word2vec(out)
    return result | {"pairs": sum(len(pairs.chunk(s)[0]) for s in pairs.split(pairs.in_order(), 200_000))}


def gensim(
    file: str, out: str, threads: int, seed: int, dim: int, sample: float, mode: str
) -> dict[str, float]:
    """In file mode, this whole process is the script that a gensim user would write for `lsc train`."""
    from gensim.models.word2vec import LineSentence, Word2Vec

    settings = {"window": 5, "shrink_windows": False, "negative": 5, "epochs": 1, "min_count": 1}
    model = Word2Vec(sg=1, vector_size=dim, sample=sample, workers=threads, seed=seed, **settings)
    source = {"corpus_file": file} if mode == "file" else {"corpus_iterable": list(LineSentence(file))}
    model.build_vocab(**source)
    start = time.perf_counter()
    model.train(**source, total_words=model.corpus_total_words, epochs=1)
    seconds = time.perf_counter() - start
    model.wv.save_word2vec_format(out, binary=True)
    return {"seconds": seconds}


def our_ppmi(file: str, threads: int) -> dict[str, float]:
    import lsc_core as lsc

    corpus, ppmi = read(file), lsc.PPMI(threads=threads)
    ppmi.train(lsc.Pairs(lsc.read_corpus("sotu").period(1790)))
    start = time.perf_counter()
    weights = ppmi.train(lsc.Pairs(corpus)).vectors
    return {"seconds": time.perf_counter() - start, "sum": float(weights.data.sum(dtype=float))}


def scipy_ppmi(file: str) -> dict[str, float]:
    """One sparse matrix for each distance, in one direction only; the other is its transpose."""
    import numpy as np
    from scipy import sparse

    corpus = read(file)
    start, tokens, size = time.perf_counter(), corpus.tokens, len(corpus.vocabulary)
    sentence = np.repeat(np.arange(len(corpus.sentences) - 1, dtype=np.int32), np.diff(corpus.sentences))
    counts = sparse.csr_array((size, size), dtype=np.int32)
    for d in range(1, 6):
        near = sentence[d:] == sentence[:-d]
        counts += sparse.csr_array(
            (np.ones(near.sum(), np.int32), (tokens[:-d][near], tokens[d:][near])), (size, size)
        )
    counts = (counts + counts.T).tocoo()
    totals = counts.sum(axis=1)
    smoothed = totals**0.75 / np.sum(totals**0.75)
    counts.data = np.maximum(np.log(counts.data / (totals[counts.row] * smoothed[counts.col] * 5)), 0)
    counts.eliminate_zeros()
    weights = counts.tocsr()
    return {"seconds": time.perf_counter() - start, "sum": float(weights.data.sum())}


def stage(name: str, file: str) -> dict[str, float]:
    """One stage of the scale benchmark. The later ones find the corpus in the cache."""
    import lsc_core as lsc

    start = time.perf_counter()
    corpus = lsc.read_corpus(file, 10, min_count=100)
    if name == "training":
        lsc.SGNS().train(lsc.Pairs(corpus))
    elif name == "analysis":
        lsc.detect_changes(corpus)
    return {
        "seconds": time.perf_counter() - start,
        "tokens": len(corpus.tokens),
        "words": len(corpus.vocabulary),
    }


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](**json.loads(sys.argv[2]))))
