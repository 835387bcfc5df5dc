"""The change test's error rates, as docs/verdicts.md gives them.

    python benchmarks/detection.py [--seed 2] [--only steady,planted] [--corpora sotu,pm]

Each line is one or more whole analyses with the default settings; on pm, each takes a quarter of a minute.
"""

import argparse
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

import lsc_core as lsc
from lsc_core.change.detector import ChangeTest
from lsc_core.change.planting import add_senses, choose_senses
from lsc_core.experiments.bench import semeval, simulated
from lsc_core.experiments.donors import english_nouns
from lsc_core.experiments.paper.injection import detector_row

Figures = dict[str, float]


def steady(corpus: lsc.Corpus, seed: int) -> Figures:
    """The overlap of the changed words under another seed, and under another set of shuffles."""
    first, second, third = ChangeTest(corpus), ChangeTest(corpus, seed), ChangeTest(corpus)
    third.deal = seed
    a, b, c = (set(test.changes.query("changed").index) for test in (first, second, third))
    return {
        "changed": len(a) / first.changes["score"].count(),
        "Jaccard, another seed": len(a & b) / len(a | b),
        "Jaccard, other shuffles": len(a & c) / len(a | c),
    }


def shuffled(corpus: lsc.Corpus, seed: int) -> Figures:
    """Whole documents swap their dates."""
    table = lsc.detect_changes(lsc.shuffle_dates(corpus, seed))
    scored = table.dropna(subset="score")
    return false_alarms(scored) | {
        "new or lost": table["status"].isin(["new word", "lost word"]).mean(),
        "score against frequency": scored["score"].corr(scored["occurrences"], method="spearman"),
    }


def planted(corpus: lsc.Corpus, seed: int) -> Figures:
    """Real dates. Random nouns with 100 or more uses gain another noun's sense in a random period."""
    nouns, uses = [word for word in english_nouns() if word in corpus.index], corpus.counts.sum(axis=1)
    able, trials = [word for word in nouns if uses[word] >= 100], []
    # Few are planted at once, lest they move the ordinary drift. A small corpus takes several rounds.
    for number in range(1 + 1000 // len(able)):
        recipients = np.random.default_rng([seed, number]).permutation(able)[: len(able) // 5]
        plan = choose_senses(corpus, nouns, recipients, seed + 100 * number).set_index(
            "recipient", drop=False
        )
        altered = add_senses(corpus, plan, seed)
        changes, share = lsc.detect_changes(altered).set_index("word"), 1 - corpus.counts / altered.counts
        first = [share.at[word, period] for word, period in plan["period"].items()]
        trials.append(changes.loc[plan.index].assign(truth=plan["period"], uses=uses, first_share=first))
    rows = pd.concat(trials)
    found, already = rows["changed"], ChangeTest(corpus).changes["changed"][rows.index].to_numpy()
    dated = found & (rows["change_period"] == rows["truth"]).fillna(False)
    covered = ((rows["change_from"] <= rows["truth"]) & (rows["truth"] <= rows["change_to"])).fillna(False)
    thin = ~(rows["first_share"] >= 0.25)  # the donor was little used in the period from which it was planted
    return {
        "words": len(rows),
        "changed": found.mean(),
        "and in the right period": dated.mean(),
        "changed, under 300 uses": found[rows["uses"] < 300].mean(),
        "changed, over 1,000 uses": found[rows["uses"] > 1000].mean(),
        "thin starts": thin.mean(),
        "right period, of those changed with a thin start": dated[found & thin].mean(),
        "right period, of the other changed": dated[found & ~thin].mean(),
        "intervals that cover": covered[found].mean(),
        "the same, without a change of their own": covered[found & ~already].mean(),
        "median years in an interval": (rows["change_to"] - rows["change_from"])[found].median(),
        "misdated that had a change of their own": already[found & ~dated].mean(),
    }


def simulations(seed: int) -> Iterator[tuple[str, Figures]]:
    """Random vectors, with nothing to find."""
    years = simulated.YEARS
    for name, settings in {
        "no change": {},
        "yearly news": {"news": 0.7},
        "equal slow drift": {"path": np.linspace(-0.5, 0.5, len(years))},
        "equal step": {"path": (years >= 1985) - 0.5},
    }.items():
        yield f"Simulated, {name}", false_alarms(simulated.verdicts(**settings, words=5000, seed=seed))


def injected(seed: int) -> Iterator[tuple[str, Figures]]:
    """Experiment 2 on pm, with the same number of uses for every recipient."""
    corpus = lsc.read_corpus("pm")
    for uses in (200, 36):
        pairs = lsc.choose_pairs(corpus, seed, uses, uses)
        row = detector_row(lsc.inject(corpus, pairs, seed), pairs, seed).iloc[0]
        yield f"Injection, {uses} uses a bin", {"pairs": len(pairs), **row}


def latin(_: int) -> Iterator[tuple[str, Figures]]:
    """People's judgments. Nothing was chosen on these."""
    task = semeval.load("latin")
    rows = lsc.detect_changes(task.corpus, task.truth.index).set_index("word").loc[task.truth.index]
    spearman = stats.spearmanr(rows["score"], task.truth["graded"]).statistic
    yield "Latin", {"Spearman": spearman, "accuracy": (rows["changed"] == task.truth["binary"]).mean()}


def false_alarms(rows: pd.DataFrame) -> Figures:
    """How often a word passes each threshold, and the mean score."""
    shares = {f"p <= {level}": (rows["p_value"].dropna() <= level).mean() for level in (0.05, 0.001)}
    return shares | {"changed": rows["changed"].mean(), "mean score": rows["score"].mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", default="sotu,pm")
    parser.add_argument("--only", default="steady,shuffled,planted,simulations,injected,latin")
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()

    def show(name: str, figures: Figures) -> None:
        print(f"{name}: {pd.Series(figures).round(4).to_dict()}", flush=True)

    for check in (steady, shuffled, planted):
        for name in options.corpora.split(",") * (check.__name__ in options.only):
            show(f"{name}, {check.__name__}", check(lsc.read_corpus(name), options.seed))
    for checks in (simulations, injected, latin):
        for line in checks(options.seed) if checks.__name__ in options.only else ():
            show(*line)


if __name__ == "__main__":
    main()
