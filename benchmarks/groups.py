"""How often `lsc compare` raises a false alarm, and how often it finds a planted difference.

    python benchmarks/groups.py [--corpus sotu] [--unit speaker] [--deals 10] [--only NAME]

Each deal is one whole comparison; on sotu, a few seconds.
"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

import lsc_core as lsc
from lsc_core.change.planting import add_senses, choose_senses
from lsc_core.experiments.donors import english_nouns


def dealt(corpus, unit, seed, number=2, crossed=False, by_date=0.0):
    """The corpus with a column "group", dealt to whole units. `by_date` makes the later ones the likelier."""
    rng, units = np.random.default_rng(seed), pd.Series(corpus.columns[unit])
    if crossed:  # each unit's earlier and later documents are dealt apart
        later = units.groupby(units).cumcount() >= units.groupby(units).transform("size") / 2
        units = units + later.astype(str)
    dates = pd.Series(corpus.dates).groupby(units).mean().rank(pct=True)
    order = (by_date * dates + (1 - by_date) * rng.random(len(dates))).rank(method="first") - 1
    groups = (order * number // len(order)).astype(int).astype(str)
    return replace(corpus, columns=corpus.columns | {"group": groups[units].tolist()})


def last_units(corpus, unit, number):
    units = pd.Series(corpus.columns[unit])
    kept = np.flatnonzero(units.isin(units.drop_duplicates(keep="last")[-number:]))
    return corpus.select(kept, np.zeros(len(kept), int), (0,))


def alarms(corpus, unit, **settings):
    scored = lsc.compare(corpus, "group", unit=unit, **settings).dropna(subset="score")
    return {
        "scored": len(scored),
        "p <= .05": (scored["p_value"] <= 0.05).mean(),
        "p <= .001": (scored["p_value"] <= 0.001).mean(),
        "differ": scored["differs"].mean(),
    }


def planted(corpus, unit, seed):
    """Random nouns gain another noun's sense in half their uses: in one group, or from the middle date on."""
    grouped = dealt(corpus, unit, seed).by("group")
    nouns = [word for word in english_nouns() if word in corpus.index]
    recipients = np.random.default_rng(seed).permutation(nouns)[: len(nouns) // 6]
    plans = [
        choose_senses(c, nouns, recipients, seed, c.periods[len(c.periods) // 2]) for c in (grouped, corpus)
    ]
    words = sorted(set(plans[0]["recipient"]) & set(plans[1]["recipient"]))
    differences = lsc.compare(add_senses(grouped, plans[0], seed), "group", unit=unit).set_index("word")
    changed = add_senses(corpus, plans[1], seed)
    changes, by_unit = (lsc.detect_changes(changed, unit=name).set_index("word") for name in (None, unit))
    touched = [*plans[0]["recipient"], *plans[0]["donor"]]
    return {
        "words": len(words),
        "differences found": differences.loc[words, "differs"].mean(),
        "changes found": changes.loc[words, "changed"].mean(),
        "by unit": by_unit.loc[words, "changed"].mean(),
        "differences p <= .001": (differences.loc[words, "p_value"] <= 0.001).mean(),
        "changes p <= .001": (changes.loc[words, "p_value"] <= 0.001).mean(),
        "others that differ": differences.drop(touched)["differs"].mean(),
    }


def coverage(corpus, unit, seed):
    """How often the intervals of two random groups' similarities allow that they are the same."""
    comparison = lsc.Comparison(dealt(corpus, unit, seed), by="group", unit=unit)
    words = np.random.default_rng(seed).choice(corpus.vocabulary[100:3000], 210, replace=False).tolist()
    table = comparison.similarity(words[10:], words[:10])
    a, b = (table[table["group"] == name].reset_index() for name in "01")
    halves = np.hypot(*((side["similarity_high"] - side["similarity_low"]) / 2 for side in (a, b)))
    return {"covered": ((a["similarity"] - b["similarity"]).abs() <= halves)[halves.notna()].mean()}


CHECKS = {
    "two groups": lambda c, unit, seed: alarms(dealt(c, unit, seed), unit),
    "five groups": lambda c, unit, seed: alarms(dealt(c, unit, seed, 5), unit),
    "units in both groups": lambda c, unit, seed: alarms(dealt(c, unit, seed, crossed=True), unit),
    "eight units": lambda c, unit, seed: alarms(dealt(last_units(c, unit, 8), unit, seed), unit),
    "no dates": lambda c, unit, seed: alarms(dealt(c, unit, seed), unit, ignore_dates=True),
    "unit unknown": lambda c, unit, seed: alarms(dealt(c, unit, seed), "document"),
    "one group later": lambda c, unit, seed: alarms(dealt(c, unit, seed, by_date=0.6), unit),
    "one group later, dates ignored": lambda c, unit, seed: alarms(
        dealt(c, unit, seed, by_date=0.6), unit, ignore_dates=True
    ),
    "planted": planted,
    "similarity": coverage,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="sotu")
    parser.add_argument("--unit", default="speaker")
    parser.add_argument("--deals", type=int, default=10)
    parser.add_argument("--only", action="append", choices=CHECKS)
    options = parser.parse_args()
    corpus = lsc.read_corpus(options.corpus)
    for name in options.only or CHECKS:
        rows = pd.DataFrame([CHECKS[name](corpus, options.unit, seed) for seed in range(options.deals)])
        print(f"{name}\n{rows.agg(['mean', 'min', 'max']).round(4).to_string()}\n", flush=True)


if __name__ == "__main__":
    main()
