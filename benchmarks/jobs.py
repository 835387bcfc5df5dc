"""What the benchmarks time. Each job is a process of its own, so that its peak memory can be read."""

import hashlib
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median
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


def job(name: str, environment: dict[str, object], /, **arguments: object) -> dict[str, Any]:
    """Measure one of the functions below."""
    return measure(__file__, name, json.dumps(arguments, default=str), **environment)


def instruction_sets() -> dict[str, dict[str, object]]:
    """Each set that this processor has, the commonest first, with the settings that hold libraries to it."""
    import llvmlite.binding

    features = llvmlite.binding.get_host_cpu_features()
    if not features.get("avx512f"):
        return {"AVX2" if features.get("avx2") else "NEON" if features.get("neon") else "other": {}}
    narrow: dict[str, object] = {
        "NUMBA_CPU_NAME": "x86-64-v3",
        "NUMBA_CPU_FEATURES": "+avx2,+fma",
        "OPENBLAS_CORETYPE": "Haswell",
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
        "CT2_FORCE_CPU_ISA": "AVX2",
    }
    return {"AVX2": narrow, "AVX-512": {"OPENBLAS_CORETYPE": "SkylakeX"}}


def in_use() -> dict[str, object]:
    """What the libraries really chose."""
    import scipy.linalg  # noqa: F401 (gensim uses its BLAS)
    import threadpoolctl
    from numba.core.registry import cpu_target

    from lsc_core.training.vectors import lanes_of

    kernels = {library.get("architecture") for library in threadpoolctl.threadpool_info()}
    return {"bits": 32 * lanes_of(cpu_target.target_context), "BLAS": ", ".join(filter(None, kernels))}


def read(file: str) -> Any:
    import lsc_core as lsc

    return lsc.read_corpus(file, dated=False, tokenised=True, min_count=1)


def timed(work: Callable[[int], Any], repeats: int) -> dict[str, Any]:
    """Median seconds on one thread and on two, in turns, and whether all their arrays were the same."""
    seconds: dict[int, list[float]] = {1: [], 2: []}
    bits = set()
    for threads in [1, 2] * repeats:
        start = time.perf_counter()
        result = work(threads)
        seconds[threads].append(time.perf_counter() - start)
        bits.add(hashlib.sha256(result.tobytes()).digest())
    return {str(n): median(each) for n, each in seconds.items()} | {"same": len(bits) == 1}


def small() -> Any:
    """Pairs on which to compile or load the kernels, before the clock starts."""
    import lsc_core as lsc

    return lsc.Pairs(lsc.read_corpus("sotu").period(1790))


def ours(file: str, window: int, dim: int, sample: float, epochs: int) -> dict[str, Any]:
    import lsc_core as lsc

    def train(threads: int) -> Any:
        return lsc.SGNS(dim, epochs=epochs, sample=sample, threads=threads).train(lsc.Pairs(corpus, window))

    corpus = read(file)
    lsc.SGNS(dim).train(small())
    return timed(lambda threads: train(threads).vectors, 3)


def our_vectors(file: str, out: str, seed: int, window: int, **settings: Any) -> dict[str, float]:
    import lsc_core as lsc

    lsc.SGNS(**settings).train(lsc.Pairs(read(file), window), seed).save_word2vec(out)
    return {}


def gensim(
    file: str, out: str, mode: str, threads: int, dim: int, seed: int = 1, **settings: Any
) -> dict[str, float]:
    """In file mode, this whole process is the script that a gensim user would write for `lsc train`."""
    from gensim.models.word2vec import LineSentence, Word2Vec

    settings |= {"sg": 1, "shrink_windows": False, "negative": 5, "min_count": 1}
    model = Word2Vec(vector_size=dim, workers=threads, seed=seed, **settings)
    source: dict[str, Any] = {"corpus_file": file}
    if mode == "iterator":
        # As with ours, the seed also decides the order, which is a large part of the noise.
        sentences = list(LineSentence(file))
        source = {"corpus_iterable": random.Random(seed).sample(sentences, len(sentences))}
    model.build_vocab(**source)
    start = time.perf_counter()
    model.train(**source, total_words=model.corpus_total_words, epochs=model.epochs)
    seconds = time.perf_counter() - start
    model.wv.save_word2vec_format(out, binary=True)
    return {"seconds": seconds}


def our_ppmi(file: str) -> dict[str, Any]:
    import lsc_core as lsc

    corpus = read(file)
    lsc.PPMI().train(small())
    sums = []

    def weigh(threads: int) -> Any:
        weights = lsc.PPMI(threads=threads).train(lsc.Pairs(corpus)).vectors.data
        sums.append(float(weights.sum(dtype=float)))
        return weights

    return timed(weigh, 3) | {"sum": sums[0]}


def factors(name: str, file: str) -> dict[str, Any]:
    """SVD of a text's PPMI, or the dynamic model with that matrix for each of three periods."""
    import lsc_core as lsc
    from lsc_core.reduction import svd
    from lsc_core.training.dynamic import factorise

    space = lsc.PPMI(smoothing=1, shift=1).train(lsc.Pairs(read(file)))
    if name == "SVD":
        return timed(lambda threads: svd(space, 100, threads=threads).vectors, 1)
    return timed(lambda threads: factorise([space.vectors] * 3, 50, 50, 10, 100, 5, threads), 1)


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
    elif name == "counting":
        lsc.PPMI().train(lsc.Pairs(corpus))
    elif name == "analysis":
        lsc.detect_changes(corpus)
    return {
        "seconds": time.perf_counter() - start,
        "tokens": len(corpus.tokens),
        "words": len(corpus.vocabulary),
    }


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](**json.loads(sys.argv[2]))))
