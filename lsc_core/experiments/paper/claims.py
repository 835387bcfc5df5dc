"""The paper's claims and our two checks, each as a difference that is above zero if it holds.

This is the one place that knows the paper's models by name.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lsc_core.evaluation import mean_interval
from lsc_core.experiments.common import by_word, reported
from lsc_core.experiments.paper import enough, injection, noise, wsc

MODELS = ["SGNS-AL", "SGNS-TR", "PPMI-AL", "PPMI-TR"]
RECIPE = {"SGNS": ("SGNS-AL", "SGNS-TR"), "PPMI": ("PPMI-AL", "PPMI-TR")}
"""Table 1's rows: an aligned model and its rival."""
LIKE_FOR_LIKE = {
    "SGNS, neither centred": ("SGNS-AL uncentred", "SGNS-TR"),
    "SGNS, both centred": ("SGNS-AL", "SGNS-TR centred"),
}
GAIN = "TR finds more true change than alignment ({})"
OUR_CHECKS = [GAIN.format(label) for label in LIKE_FOR_LIKE]
"""The rows that are not claims of the paper."""
OURS = "Our check: "
TOO_SMALL = "too small to tell"
VERDICTS = ["replicates", "does not replicate", "inconclusive", TOO_SMALL]
RESAMPLES = 2000
_COUNTED = {"replicates": "replicated", "does not replicate": "not replicated"}

AL, TR = 0, 1  # the SGNS models' places in MODELS
Statistic = Callable[..., Any]


def judge(
    claim: str, measure: str, paper: Any, statistic: Statistic, *groups: np.ndarray, why: str | None = None
) -> dict[str, object]:
    """A claim's value, its 95% interval from resampling the rows within each group, and the verdict.

    A claim about several models gives several numbers, which must all be above zero; its value is the
    least. As any one of them can refute it, the upper ends are widened by Bonferroni's rule.
    `why` is a reason that the corpus is too small. The claim then gets no interval.
    """
    ours = low = high = np.nan
    groups = tuple(group[~np.isnan(group).any(axis=1)] for group in groups)
    sizes = [len(group) for group in groups]
    if all(sizes):
        ours = np.min(statistic(*groups))
    if not (why := why or enough.words(sizes)):
        rng = np.random.default_rng(0)
        draws = [statistic(*(g[rng.integers(len(g), size=len(g))] for g in groups)) for _ in range(RESAMPLES)]
        low, high = (np.percentile(draws, q, axis=0).min() for q in (2.5, 100 - 2.5 / np.size(draws[0])))
    numbers = {"paper": np.min(paper), "ours": ours, "low": low, "high": high, "words": sum(sizes)}
    return {"claim": claim, "measure": measure, **numbers, "verdict": _verdict(low, high), "why": why}


def noise_claims(distances: pd.DataFrame) -> pd.DataFrame:
    """Experiment 1, from `noise_test` of the four models and the two that centre otherwise."""
    change, paper = noise.true_change(distances), reported(1)["delta"]
    steady = noise.steadiness(distances)[MODELS[:2]].to_numpy()
    rivals = RECIPE | LIKE_FOR_LIKE
    gains = {label: (change[tr] - change[al]).to_numpy()[:, None] for label, (al, tr) in rivals.items()}
    why = {label: enough.true_change(change[list(pair)]) for label, pair in rivals.items()}
    measure = "true change, TR minus aligned"
    no_steps = "there are only two periods" if distances["end"].nunique() < 2 else None
    return _table(
        1,
        *(
            judge(
                GAIN.format(label),
                measure,
                paper.get(label, np.nan),
                np.mean,
                gain,
                why=why[label],
            )
            for label, gain in gains.items()
        ),
        judge(
            "TR helps SGNS more than it helps PPMI",
            "TR's gain with SGNS minus its gain with PPMI",
            paper["SGNS"] - paper["PPMI"],
            np.mean,
            gains["SGNS"] - gains["PPMI"],
            why=why["SGNS"] or why["PPMI"],
        ),
        judge(
            "Words move further as time passes, in both SGNS models",
            "share of periods that add distance from the first, genuine minus shuffled; the lower model",
            np.nan,
            lambda shares: shares.mean(axis=0),
            steady,
            why=no_steps or why["SGNS"],
        ),
        judge(
            "Distance grows more steadily with SGNS-TR than with SGNS-AL",
            "share of periods that add distance from the first, genuine minus shuffled; TR minus aligned",
            np.nan,
            _tr_gain,
            steady,
            why=no_steps or why["SGNS"],
        ),
    )


def injection_claims(distances: pd.DataFrame) -> pd.DataFrame:
    """Experiment 2, from `injection_test` of the four models."""
    kinds, paper = injection.kinds_of(distances), reported(2).loc[MODELS]
    calls = injection.called_changed(distances)[MODELS].astype(float)
    matched = calls.loc[injection.frequency_matched(distances)]
    curves = by_word(distances, "step").loc[kinds.index, MODELS]
    means = by_word(distances).loc[kinds.index, MODELS]
    stable = kinds == "stable"
    why = enough.injected_uses(distances.groupby("word")["uses"].first())
    test = partial(judge, why=why)

    def on_table2(claim: str, measure: str, read: Statistic) -> dict[str, object]:
        def statistic(stable: np.ndarray, changed: np.ndarray) -> Any:
            # The two kinds of change are pooled, which keeps a claim testable without related pairs.
            return read(injection.scores(stable, changed, changed[:0]))

        printed = read({name: column.to_numpy() for name, column in paper.items()})
        return test(claim, measure, printed, statistic, calls[stable].to_numpy(), calls[~stable].to_numpy())

    def mean_curves(values: np.ndarray) -> np.ndarray:
        return values.mean(axis=0).reshape(len(MODELS), -1)

    def fall(values: np.ndarray) -> np.ndarray:
        return mean_curves(values)[:, 0] - mean_curves(values)[:, -1]

    return _table(
        2,
        test(
            "Injected words peak when the new sense arrives, in all four models",
            "mean distance at step 2 minus the next highest step; the lowest model",
            np.nan,
            lambda values: _lead(mean_curves(values).T, 1).ravel(),
            curves[~stable].to_numpy(),
        ),
        test(
            "Stable words' distance falls more with SGNS-TR than with SGNS-AL",
            "fall from step 1 to step 6, TR minus aligned",
            np.nan,
            lambda values: fall(values)[TR] - fall(values)[AL],
            curves[stable].to_numpy(),
        ),
        on_table2(
            "All four models beat chance", "lowest accuracy, less a half", lambda s: s["accuracy"] - 0.5
        ),
        on_table2(
            "SGNS-TR detects injected change best",
            "its F1 minus the best other",
            lambda s: _lead(s["f1"], TR),
        ),
        on_table2(
            "SGNS-AL detects it worst",
            "the worst other accuracy minus its own",
            lambda s: _lead(-s["accuracy"], AL),
        ),
        on_table2(
            "SGNS-TR is right about more stable words than SGNS-AL",
            "accuracy on stable words, TR minus aligned",
            lambda s: s["stable"][TR] - s["stable"][AL],
        ),
        test(
            "Unrelated senses are easier to find than related ones, in all four models",
            "accuracy on unrelated minus related, at like frequencies; the lowest model",
            paper["unrelated"] - paper["related"],
            _gap,
            *(matched[kinds[matched.index] == kind].to_numpy() for kind in ("unrelated", "related")),
        ),
        _widest_gap(
            "injected from stable words", 4, means[~stable].to_numpy(), means[stable].to_numpy(), why=why
        ),
    )


def wsc_claims(means: pd.DataFrame, overlap: pd.DataFrame) -> pd.DataFrame:
    """Experiment 3, from `wsc_test` of the four models and `neighbour_overlap` of the two SGNS ones."""
    labels, paper = wsc.testset()["label"], reported(3)
    groups = [means.loc[labels == label, MODELS].to_numpy() for label in ("changed", "stable")]
    return _table(
        3,
        judge(
            "Changed words move more than stable ones, in all four models",
            "mean distance, changed minus stable; the lowest model",
            paper["changed"] - paper["stable"],
            _gap,
            *groups,
        ),
        _widest_gap("changed from stable words", 3, *groups),
        judge(
            "Stable words keep more of their neighbours with SGNS-TR than with SGNS-AL",
            "share of ten neighbours kept from period to period, TR minus aligned",
            np.nan,
            _tr_gain,
            overlap[MODELS[:2]].to_numpy(),
            why=enough.neighbours(overlap[MODELS[:2]]),
        ),
    )


def over_seeds(claims: pd.DataFrame) -> pd.DataFrame:
    """One row for each claim, from a row for each claim and seed.

    `ours`, `low` and `high` are means over the seeds, and `seed_low` to `seed_high` is the 95% interval of
    that mean. A verdict needs both intervals on its side: seeds cannot vary a fixed list of words.
    What is too small to tell with any seed stays so.
    """
    runs = claims.assign(why=claims.get("why")).groupby(["experiment", "claim", "measure"], sort=False)
    if len(runs) == len(claims):
        return claims
    table = runs[["paper", "ours", "low", "high"]].mean()
    table.loc[runs["low"].count() < runs.size(), ["low", "high"]] = np.nan
    seeds = pd.DataFrame([mean_interval(values) for _, values in runs["ours"]], table.index)
    table = table.assign(seed_low=seeds["low"], seed_high=seeds["high"], seeds=runs["ours"].count())
    lows, highs = np.minimum(table["low"], seeds["low"]), np.maximum(table["high"], seeds["high"])
    words, verdicts = runs["words"].mean().round().astype(int), list(map(_verdict, lows, highs, strict=True))
    return _sourced(table.assign(words=words, verdict=verdicts, why=runs["why"].first()).reset_index())


def brief(claims: pd.DataFrame) -> pd.DataFrame:
    """The columns that a reader needs, with our own checks marked and last."""
    table = pd.concat([claims[~claims["claim"].isin(OUR_CHECKS)], claims[claims["claim"].isin(OUR_CHECKS)]])
    table["claim"] = table["claim"].replace({claim: OURS + claim for claim in OUR_CHECKS})
    return table.filter(
        ["claim", "measure", "paper", "ours", "low", "high", "seed_low", "seed_high", "words", "verdict"]
    )


def tally(claims: pd.DataFrame) -> str:
    """Sentences that count the verdicts, the paper's apart from ours, and say what was too small."""
    ours, sentences = claims["claim"].isin(OUR_CHECKS), []
    for whose, rows in {"the paper's {} claims": claims[~ours], "our own {} checks": claims[ours]}.items():
        counts = rows["verdict"].value_counts().reindex(VERDICTS).dropna()
        if len(rows):
            found = "; ".join(f"{_COUNTED.get(verdict, verdict)}: {n:.0f}" for verdict, n in counts.items())
            sentences.append(f"Of {whose.format(len(rows))}, {found}.")
    for experiment, reasons in (
        claims.assign(why=claims.get("why")).dropna(subset="why").groupby("experiment")
    ):
        sentences.append(f"Too small in Experiment {experiment}: {'; '.join(reasons['why'].unique())}.")
    return " ".join(sentences)


def _verdict(low: float, high: float) -> str:
    if np.isnan(low):
        return TOO_SMALL
    return "replicates" if low > 0 else "does not replicate" if high < 0 else "inconclusive"


def _widest_gap(
    what: str, table: int, changed: np.ndarray, stable: np.ndarray, why: str | None = None
) -> dict[str, object]:
    return judge(
        f"SGNS-TR best separates {what}",
        "its DIFF minus the best other, in percentage points",
        _lead(reported(table).loc[MODELS, "diff_percent"].to_numpy(), TR),
        lambda a, b: 100 * _lead(a.mean(axis=0) / b.mean(axis=0), TR),
        changed,
        stable,
        why=why,
    )


def _lead(values: np.ndarray, i: int) -> np.ndarray:
    """How far row i is above each other row."""
    return values[i] - np.delete(values, i, axis=0)


def _gap(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a.mean(axis=0) - b.mean(axis=0)


def _tr_gain(values: np.ndarray) -> float:
    return float(np.mean(values[:, TR] - values[:, AL]))


def _table(experiment: int, *rows: dict[str, object]) -> pd.DataFrame:
    return _sourced(pd.DataFrame([{"experiment": experiment, **row} for row in rows]))


def _sourced(claims: pd.DataFrame) -> pd.DataFrame:
    return claims.assign(source=np.where(claims["claim"].isin(OUR_CHECKS), "ours", "paper"))
