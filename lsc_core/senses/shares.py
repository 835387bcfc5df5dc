"""Each sense's share of some uses, with an interval that allows for their documents."""

import numpy as np
from scipy import stats


def shares(senses: np.ndarray, documents: np.ndarray, count: int) -> dict[str, np.ndarray]:
    """For each of `count` senses: `uses`, `share`, and the 95% interval `share_low` to `share_high`.

    Uses from one document tend to share their sense, and so are worth fewer independent ones. How many
    is estimated from the spread between documents (Korn and Graubard 1998), for Wilson's interval.
    """
    names, places = np.unique(documents, return_inverse=True)
    counts = np.zeros((len(names), count))
    np.add.at(counts, (places, senses), 1)
    uses, sizes, total = counts.sum(axis=0), counts.sum(axis=1, keepdims=True), len(senses)
    z = stats.norm.ppf(0.975)
    with np.errstate(invalid="ignore", divide="ignore"):
        share = uses / total
        fewest = total**2 / (sizes**2).sum()  # if no document had two senses
        variance = ((counts - share * sizes) ** 2).sum(axis=0) / total**2 * fewest / (fewest - 1)
        worth = np.minimum(share * (1 - share) / variance, total)
        worth = np.fmax(worth * (z / stats.t.ppf(0.975, fewest - 1)) ** 2, fewest)
        middle = (share + z**2 / (2 * worth)) / (1 + z**2 / worth)
        half = z * np.sqrt(share * (1 - share) / worth + z**2 / (4 * worth**2)) / (1 + z**2 / worth)
    low, high = (middle - half).clip(0, share), (middle + half).clip(share, 1)
    return {"uses": uses.astype(int), "share": share, "share_low": low, "share_high": high}
