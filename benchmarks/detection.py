"""How often `detect_changes` raises a false alarm, and how often it finds a planted change.

    python benchmarks/detection.py [--corpus pm] [--seed 0]

Each line is one whole analysis with the default settings; on pm, half a minute.
"""

import argparse

import numpy as np
import pandas as pd

import lsc_core as lsc
from lsc_core.experiments.donors import english_nouns
from lsc_core.experiments.paper.injection import detector_row
from lsc_core.injection import add_senses, choose_senses


def shuffled_dates(corpus: lsc.Corpus, seed: int) -> dict[str, float]:
    scored = lsc.detect_changes(lsc.shuffle_dates(corpus, seed), seed=seed).dropna(subset="score")
    return {
        "p <= .05": (scored["p_value"] <= 0.05).mean(),
        "p <= .001": (scored["p_value"] <= 0.001).mean(),
        "changed": scored["changed"].mean(),
        "score against frequency": scored["score"].corr(scored["occurrences"], method="spearman"),
    }


def injected(corpus: lsc.Corpus, seed: int, uses: int) -> dict[str, float]:
    """Experiment 2, with the same number of uses for every recipient."""
    pairs = lsc.choose_pairs(corpus, seed, uses, uses)
    return {"pairs": len(pairs), **detector_row(lsc.inject(corpus, pairs, seed), pairs, seed).iloc[0]}


def planted(corpus: lsc.Corpus, seed: int, period: int | None) -> dict[str, float]:
    """Real dates, and random nouns of any frequency that gain another noun's sense."""
    nouns = [word for word in english_nouns() if word in corpus.index]
    recipients = np.random.default_rng(seed).permutation(nouns)[: len(nouns) // 6]
    plan = choose_senses(corpus, nouns, recipients, seed, period)
    changes = lsc.detect_changes(add_senses(corpus, plan, seed), seed=seed).set_index("word")
    rows = changes.loc[plan["recipient"]]
    dated = rows["changed"] & (rows["change_period"] == plan["period"].to_numpy()).fillna(False)
    return {
        "words": len(plan),
        "found": rows["changed"].mean(),
        "found and dated": dated.mean(),
        "the same, over 1,000 uses": dated[rows["occurrences"] > 1000].mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="pm")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    corpus, seed = lsc.read_corpus(options.corpus), options.seed
    middle = corpus.periods[len(corpus.periods) // 2]
    for name, check, *arguments in [
        ("Dates shuffled among documents", shuffled_dates),
        ("Injection, 200 uses a bin", injected, 200),
        ("Injection, 36 uses a bin", injected, 36),
        (f"A new sense from {middle} on", planted, middle),
        ("A new sense from a random period on", planted, None),
    ]:
        print(f"{name}: {pd.Series(check(corpus, seed, *arguments)).round(4).to_dict()}", flush=True)


if __name__ == "__main__":
    main()
