"""Small corpora with authors and groups, whose truth is known."""

import numpy as np
import pandas as pd
from helpers import SYLLABLES

TOPICS = [[SYLLABLES[t] + s for s in SYLLABLES[:30]] for t in range(8)]


def text(rng, guests, sentences=50):
    """Each sentence has one topic. `guests` gives the topic in which each special word appears."""
    lines = []
    for topic in rng.integers(len(TOPICS), size=sentences):
        words = [TOPICS[topic][i] for i in rng.integers(30, size=8)]
        for guest, home in guests.items():
            if home == topic and rng.random() < 0.6:
                words.insert(rng.integers(9), guest)
        lines.append(" ".join(words) + ".")
    return " ".join(lines)


def parties(groups="ab", authors=10, documents=4, lag=0, crossed=False, seed=0):
    """Only the last group's "marker" has topic 1. "habit" goes with the author, and "mover" with the date.

    Each group's authors write `lag` years later than those of the one before.
    """
    rng, rows = np.random.default_rng(seed), []
    habits = rng.integers(len(TOPICS), size=(len(groups), authors))
    for g, group in enumerate(groups):
        for a in range(authors):
            for d in range(documents):
                year = 1900 + lag * g + 4 * a + d
                guests = {
                    "marker": int(group == groups[-1]),
                    "stayer": 2,
                    "habit": habits[g * (not crossed), a],
                }
                guests["mover"] = 3 + (year >= 1920 + lag // 2)
                author = f"{'' if crossed else group}{a}"
                rows.append({"year": year, "party": group, "author": author, "text": text(rng, guests)})
    return pd.DataFrame(rows)


def countries(seed=0):
    """In each country "tape" moves from topic 0 to topic 1 in its own year, or never."""
    rng, starts = np.random.default_rng(seed), {"Chad": 1975, "Peru": 1960, "Fiji": 1968, "Oman": 9999}
    rows = [
        {"year": year, "country": name, "text": text(rng, {"tape": int(year >= start), "stayer": 2}, 70)}
        for year in range(1950, 1985)
        for name, start in starts.items()
    ]
    return pd.DataFrame(rows)
