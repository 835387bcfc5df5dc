"""Time every stage beside its fastest peer, and print the tables of docs/benchmarks.md row by row.

Run it on Linux, with two cores or more and nothing else running. It takes twelve minutes. With --full
it takes over an hour and 7 GB of disk. --quality prints the one table that does not depend on the load.
"""

import argparse
import os
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Any

import llvmlite.binding
import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from jobs import instruction_sets, job, measure
from scale import generate
from scipy.linalg import orthogonal_procrustes

import lsc_core as lsc
from lsc_core._support import cache
from lsc_core.measures import cosine_distance, unit_rows

PAPER = {"dim": 300, "window": 5, "sample": 0.0, "epochs": 1}
LIGHT = {"dim": 96, "window": 2, "sample": 1e-4, "epochs": 2}
MODES = ["file", "iterator"]
SCALES = 1.6  # the gain from a second thread below which gensim's run was not a fair one


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*names: str) -> None:
    print()
    row(*names)
    print("|---" * len(names) + "|", flush=True)


def write(corpus: lsc.Corpus, path: Path, longest: int = 10_000) -> int:
    """The same tokens for both trainers: shuffled, and without the gaps that gensim would close up.

    Returns the number of pairs within five tokens.
    """
    words = np.array([*corpus.vocabulary, ""], object)[corpus.tokens]
    lines = [list(filter(None, words[a:b])) for a, b in pairwise(corpus.sentences.tolist())]
    lines = [line[i : i + longest] for line in lines for i in range(0, len(line), longest)]
    np.random.default_rng(0).shuffle(lines)
    path.write_text("\n".join(map(" ".join, lines)), "utf-8")
    lengths = np.array(list(map(len, lines)))
    print(f"- {path.stem}: {lengths.sum():,} tokens", flush=True)
    return sum(2 * int(np.maximum(lengths - gap, 0).sum()) for gap in range(1, 6))


class Benchmark:
    """The texts, and a method for each table. Everything starts from empty caches, in `folder`."""

    def __init__(self, folder: Path, source: str, full: bool) -> None:
        self.folder, self.source, self.full = folder, source, full
        own = {"LSC_CACHE": folder / "cache", "NUMBA_CACHE_DIR": folder / "kernels", "LSC_THREADS": 2}
        own["LSC_DATA"] = os.environ.get("LSC_DATA") or cache.folder() / "downloads"
        self.sets = {name: settings | own for name, settings in instruction_sets().items()}
        self.common = next(iter(self.sets))
        self.gains: list[tuple[object, ...]] = []
        print(f"- processor: {llvmlite.binding.get_host_cpu_name()}")
        for name, environment in self.sets.items():
            print(
                "- {}: vectors of {bits} bits, and BLAS for {BLAS}".format(name, **job("in_use", environment))
            )
        corpus = lsc.read_corpus(source)
        largest = corpus.period(corpus.summary()["tokens"].idxmax())
        self.pairs = {"period": write(largest, folder / "period"), "whole": write(corpus, folder / "whole")}
        if full:
            write(corpus, folder / "short", 3)
            write(lsc.read_corpus(source, min_count=1), folder / "large")
        self.text = "whole" if full else "period"

    def job(self, name: str, kind: str, text: str, /, **arguments: object) -> dict[str, Any]:
        return job(name, self.sets[kind], file=self.folder / text, **arguments)

    def sgns(self, label: str, kind: str, text: str, settings: dict, goal: str = "") -> float:
        """Two rows, against gensim's faster mode. Returns gensim's seconds on two threads."""

        def gensim(mode: str, threads: int) -> dict[str, Any]:
            out = self.folder / "vectors.bin"
            return self.job("gensim", kind, text, out=out, mode=mode, threads=threads, **settings)

        ours, two = self.job("ours", kind, text, **settings), {mode: gensim(mode, 2) for mode in MODES}
        faster = min(MODES, key=lambda mode: two[mode]["seconds"])
        one = min(gensim(mode, 1)["seconds"] for mode in (MODES if self.full else [faster]))
        gain, memory = one / two[faster]["seconds"], f"{ours['GB']:.1f}, {two[faster]['GB']:.1f}"
        both, note = two[faster]["seconds"], f"{faster} mode"
        if gain < SCALES:
            both, note = one / 2, f"half of one thread's time, as it gained only {gain:.2f}×"
        for n, peer, mode in [("1", one, ""), ("2", both, f" ({note})")]:
            ratio = f"{peer / ours[n]:.1f}×"
            row(label, kind, n, f"{ours[n]:.1f} s", f"{peer:.1f} s{mode}", ratio, goal, memory)
        self.gained(label, kind, ours, "1.8×, 1.9×" if goal else "", f"{gain:.2f}×")
        return both

    def gained(self, label: str, kind: str, ours: dict[str, Any], goal: str = "", peer: str = "") -> None:
        times = f"{ours['1']:.2f} s", f"{ours['2']:.2f} s", f"{ours['1'] / ours['2']:.2f}×"
        self.gains.append((label, kind, *times, goal, peer, "yes" if ours["same"] else "NO"))

    def peers(self) -> float:
        """Returns gensim's seconds for the whole corpus, on two threads."""
        table("Work", "Instructions", "Threads", "Ours", "Peer", "Ratio", "Must, goal", "Peak GB: ours, peer")
        goals = {"AVX2": "7×, 10×", "AVX-512": "12×, 20×"}
        label, kind = "SGNS, the paper's settings", self.common
        seconds = [self.sgns(label, name, self.text, PAPER, goals.get(name, "")) for name in self.sets]
        self.sgns("SGNS, 96 dimensions, subsampled", kind, self.text, LIGHT)
        if self.full:
            self.sgns("SGNS, 3-token lines", kind, "short", PAPER)
            self.sgns("SGNS, no word too rare", kind, "large", PAPER)
        ours, peer = self.job("our_ppmi", kind, "whole"), self.job("scipy_ppmi", kind, "whole")
        assert abs(ours["sum"] / peer["sum"] - 1) < 1e-5, "the two PPMI matrices differ"
        for n in "12":
            times = f"{ours[n]:.2f} s", f"{peer['seconds']:.1f} s", f"{peer['seconds'] / ours[n]:.1f}×"
            row("Counting and PPMI", kind, n, *times, "3×, 5×", f"{ours['GB']:.1f}, {peer['GB']:.1f}")
        self.gained("Counting and PPMI", kind, ours)
        return seconds[0] * self.pairs["whole"] / self.pairs[self.text]

    def threads(self) -> None:
        table("Work", "Instructions", "1 thread", "2 threads", "Gain", "Must, goal", "gensim's", "Same bits")
        for name in ["SVD", "The dynamic model"]:
            self.gained(name, self.common, self.job("factors", self.common, "period", name=name))
        for cells in self.gains:
            row(*cells)

    def command(self, name: str, source: str, cache_name: str) -> dict[str, Any]:
        environment = self.sets[self.common] | {"LSC_CACHE": self.folder / cache_name}
        out = Path(tempfile.mkdtemp(dir=self.folder)) / "out"
        return measure("-m", "lsc_core", name, source, "--out", out, **environment)

    def commands(self, training: float, first: dict[str, Any]) -> None:
        share = f"Share of one gensim training ({training:.0f} s)"
        table(f"Command ({self.common}, 2 threads)", "Time", share, "Must, goal", "Peak GB")
        runs = [("analyze", "cold", ".3, .15"), ("analyze", "cached", ""), ("train", "cold", "")]
        runs += [("reproduce", "cold", ""), ("reproduce", "cached", "")] if self.full else []
        for name, state, goal in runs:
            run = self.command(name, self.source, cache_name=name)
            times = f"{run['process']:.1f} s", f"{run['process'] / training:.2f}"
            row(f"`lsc {name} {self.source}`, {state}", *times, goal, f"{run['GB']:.1f}")
        row(
            "`lsc analyze sotu`, cold and compiling",
            f"{first['process']:.1f} s",
            "",
            "",
            f"{first['GB']:.1f}",
        )
        row("`lsc --help`", f"{measure('-m', 'lsc_core', '--help')['process']:.2f} s", "", "", "")

    def scale(self, tokens: int) -> None:
        sizes = tokens // 10, tokens
        names = (f"{size / 1e6:.0f}M tokens" for size in sizes)
        table(f"Stage ({self.common}, 2 threads)", *names, "Ratio", "Must, goal", "Peak GB")
        for size in sizes:
            generate(self.folder / f"{size}.csv", size)
        for name in ["reading", "counting", "training", "analysis"]:
            a, b = (self.job("stage", self.common, f"{size}.csv", name=name) for size in sizes)
            times = (f"{run['seconds']:.1f} s" for run in (a, b))
            row(
                name.capitalize(), *times, f"{b['seconds'] / a['seconds']:.1f}×", "12×, 10×", f"{b['GB']:.1f}"
            )
        row("Words in the vocabulary", f"{a['words']:,}", f"{b['words']:,}", "", "", "")

    def quality(self, seeds: int = 5) -> None:
        """gensim runs in iterator mode, as with a file and several workers it lowers its rate too little."""
        noise = ["Noise: 10 to 199 uses", "200 to 1,499", "3,000 or more"]
        table("Settings", "Trainer", "WordSim-353", "SimLex-999", *noise)
        out = self.folder / "vectors.bin"
        corpus = lsc.read_corpus(self.folder / self.text, dated=False, tokenised=True, min_count=1)
        uses = corpus.counts.sum(axis=1)
        bands = [uses.between(10, 199), uses.between(200, 1499), uses >= 3000]
        trainers = [("ours", "our_vectors", {}), ("gensim", "gensim", {"mode": "iterator", "threads": 1})]
        for label, settings in [("The paper's", PAPER), ("96 dimensions, subsampled", LIGHT)]:
            for trainer, name, options in trainers:
                scores, units = [], []
                for seed in range(seeds):
                    self.job(name, self.common, self.text, out=out, seed=seed, **settings, **options)
                    vectors = KeyedVectors.load_word2vec_format(out, binary=True)
                    lists = map(datapath, ["wordsim353.tsv", "simlex999.txt"])
                    scores.append([vectors.evaluate_word_pairs(file)[1][0] for file in lists])
                    units.append((unit := unit_rows(vectors[uses.index])) - unit.mean(axis=0))
                moved = [cosine_distance(a @ orthogonal_procrustes(a, b)[0], b) for a, b in pairwise(units)]
                means = (f"{s.mean():.3f} ± {s.std(ddof=1) / seeds**0.5:.3f}" for s in np.transpose(scores))
                row(label, trainer, *means, *(f"{np.mean(moved, axis=0)[band].mean():.3f}" for band in bands))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="pm")
    parser.add_argument("--full", action="store_true", help="the whole corpus, more rows, and 400M tokens")
    parser.add_argument("--quality", action="store_true", help="score five seeds of each trainer instead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(Path(folder), options.corpus, options.full)
        if options.quality:
            return benchmark.quality()
        first = benchmark.command("analyze", "sotu", "first")  # so that no later row pays for compiling
        training = benchmark.peers()
        benchmark.threads()
        benchmark.commands(training, first)
        benchmark.scale(400_000_000 if options.full else 40_000_000)


if __name__ == "__main__":
    main()
