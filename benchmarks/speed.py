"""Time every stage beside its fastest peer, with quality and peak memory.

    python benchmarks/speed.py [--corpus pm] [--quick]

Run it on Linux with nothing else running. On pm it takes over half an hour, most of it gensim's. With
--quick, the two longest rows use only the mode of gensim that was faster in the first.
"""

import argparse
import hashlib
import tempfile
from itertools import pairwise
from pathlib import Path

import llvmlite.binding
import numpy as np
import threadpoolctl
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from jobs import job, measure

import lsc_core as lsc

LISTS = ["wordsim353.tsv", "simlex999.txt"]
PAPER = {"dim": 300, "sample": 0.0}
MODES = ["iterator", "file"]


def write_texts(source: str, folder: Path) -> None:
    """The same tokens for both trainers: shuffled, and without the gaps that gensim would close up."""
    for name, min_count in [("large", 1), ("paper", None)]:
        corpus = lsc.read_corpus(source, dated=False, min_count=min_count)
        words = np.array([*corpus.vocabulary, ""], object)[corpus.tokens]
        lines = [list(filter(None, words[a:b])) for a, b in pairwise(corpus.sentences)]
        np.random.default_rng(0).shuffle(lines)
        (folder / f"{name}.txt").write_text("\n".join(map(" ".join, filter(None, lines))), "utf-8")
        print(f"{name}.txt: {sum(map(len, lines)):,} tokens of {len(corpus.vocabulary):,} words")
    short = (" ".join(line[i : i + 3]) for line in lines for i in range(0, len(line), 3))
    (folder / "short.txt").write_text("\n".join(short), "utf-8")


def train(folder: Path, trainer: str, text: str, **settings: object) -> dict:
    out = folder / "vectors.bin"
    run = job(trainer, folder / "cache", file=folder / f"{text}.txt", out=out, **settings)
    vectors = KeyedVectors.load_word2vec_format(out, binary=True)
    quality = np.array([vectors.evaluate_word_pairs(datapath(file))[1][0] for file in LISTS])
    run |= {"quality": quality, "bits": hashlib.sha256(vectors.vectors).hexdigest()[:8]}
    print(
        f"  {trainer} {text} {settings}: {run['seconds']:.1f} s, {quality.round(3)}, {run['bits']}",
        flush=True,
    )
    return run


def row(label: str, ours: dict, theirs: dict, key: str = "seconds") -> None:
    print(
        f"{label}: {ours[key]:.1f} s and {ours['GB']:.1f} GB against {theirs[key]:.1f} s and "
        f"{theirs['GB']:.1f} GB; {theirs[key] / ours[key]:.2f} times as fast",
        flush=True,
    )


def sgns_row(
    folder: Path, label: str, text: str, modes: list[str], seeds: int, **settings: object
) -> tuple[dict, dict]:
    """Our median run of several seeds, against gensim's faster mode."""
    ours = [train(folder, "ours", text, seed=seed, **settings) for seed in range(seeds)]
    theirs = {mode: train(folder, "gensim", text, seed=1, mode=mode, **settings) for mode in modes}
    median = sorted(ours, key=lambda run: run["seconds"])[seeds // 2]
    row(label, median, min(theirs.values(), key=lambda run: run["seconds"]))
    # With a file and several workers gensim lowers its rate only part of the way, which is another setting.
    mean = np.mean([run["quality"] for run in ours], axis=0)
    print(f"  WordSim-353 and SimLex: {mean.round(3)} against {theirs[modes[0]]['quality'].round(3)}")
    return median | {"bits": ours[0]["bits"]}, theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="pm")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    features = llvmlite.binding.get_host_cpu_features()
    print(llvmlite.binding.get_host_cpu_name(), *filter(features.get, ["avx2", "avx512f", "neon"]))
    print("gensim's BLAS:", *{library.get("architecture") for library in threadpoolctl.threadpool_info()})

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_texts(options.corpus, folder)
        two, gensim = sgns_row(folder, "SGNS, 2 threads", "paper", MODES, 10, threads=2, **PAPER)
        faster = min(gensim, key=lambda mode: gensim[mode]["seconds"])
        modes = [faster] if options.quick else MODES
        one, _ = sgns_row(folder, "SGNS, 1 thread", "paper", modes, 1, threads=1, **PAPER)
        gain = one["seconds"] / two["seconds"]
        print(
            f"Same bits: {one['bits'] == two['bits']}. Two threads give {gain:.2f} times one, with the cores"
        )
        print(f"  busy {two['busy'] / two['seconds'] / 2:.0%} of the time.")
        print(f"  Amdahl's serial share: {2 / gain - 1:.0%}.")
        print(f"One thread: {one['pairs'] * 6 * 3 * 2 * 300 / one['seconds'] / 1e9:.0f} GFLOP/s")
        sgns_row(folder, "100 dimensions, subsampled", "paper", MODES, 10, threads=2, dim=100, sample=1e-4)
        sgns_row(folder, "3-token lines", "short", MODES, 3, threads=2, **PAPER)
        sgns_row(folder, "Large vocabulary", "large", modes, 5, threads=2, **PAPER)

        def command(*arguments: object, cache: str) -> dict:
            return measure("-m", "lsc_core", *arguments, "--threads", 2, LSC_CACHE=folder / cache)

        text = folder / "paper.txt"
        ours = command("train", text, "--min-count", 1, "--out", folder / "own.bin", cache="train")
        row("lsc train", ours, gensim["file"], "process")
        ours = job("our_ppmi", folder / "cache", file=text, threads=2)
        theirs = job("scipy_ppmi", folder / "cache", file=text)
        row(f"Counting and PPMI (sums differ by {abs(ours['sum'] / theirs['sum'] - 1):.0e})", ours, theirs)
        for name in ["reproduce", "analyze"]:
            cold, warm = (
                command(name, options.corpus, "--out", folder / f"{name}{i}", cache=name) for i in (1, 2)
            )
            print(
                f"lsc {name}: {cold['process']:.0f} s and {cold['GB']:.1f} GB cold, "
                f"{cold['process'] / gensim[faster]['seconds']:.2f} of one gensim training; "
                f"{warm['process']:.1f} s cached, {warm['process'] / cold['process']:.2f} of cold",
                flush=True,
            )
        print(f"lsc --help: {measure('-m', 'lsc_core', '--help')['process']:.2f} s")


if __name__ == "__main__":
    main()
