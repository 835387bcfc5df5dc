"""When a corpus is too small for an experiment. Each rule gives its reason, or None if there is enough.

No rule looks at which model is ahead.
"""

import pandas as pd

from lsc_core.evaluation import mean_interval
from lsc_core.fit import MIN_USES
from lsc_core.injection import RATIOS

MIN_WORDS = 5
"""With fewer words in a group, resampling them says too little about the spread."""
MIN_KEPT = 0.1
"""One neighbour in ten. Below that, the lists are mostly chance."""


def words(sizes: list[int]) -> str | None:
    """Each group of words that a claim rests on must be large enough to resample."""
    return f"a group has under {MIN_WORDS} words that can be scored" if min(sizes) < MIN_WORDS else None


def true_change(change: pd.DataFrame) -> str | None:
    """Experiment 1: one of the models compared (columns) must tell the genuine corpus from the shuffled."""
    found = any(mean_interval(column)["low"] > 0 for _, column in change.items())
    return None if found else "the models compared find no more change than in shuffled text"


def injected_uses(uses: pd.Series) -> str | None:
    """Experiment 2: a new sense must arrive with as many uses as any word needs to be scored."""
    arriving = uses.median() * RATIOS[RATIOS > 0].min()
    return f"most injected senses arrive with under {MIN_USES} uses" if arriving < MIN_USES else None


def neighbours(overlap: pd.DataFrame) -> str | None:
    """Experiment 3: one of the models compared (columns) must keep some of its neighbours."""
    chance = overlap.mean().max() < MIN_KEPT
    return "neither model keeps one neighbour in ten from period to period" if chance else None
