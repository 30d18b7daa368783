"""Decides whether a query's latest count is far above what its own past predicts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc

Counts = NDArray[np.float64]

PAST_DAYS = 28
MIN_PAST_DAYS = 3
# In hours, of which the last is under way.
WINDOWS = (2, 6, 24)
# The latest day and the days before it.
HOURS = 24 * (PAST_DAYS + 1)
# A surge has ended once it has not been seen for this long, which bridges a weekend.
QUIET_HOURS = 48
# The most that a count's probability may be, under a negative binomial around the usual count.
MAX_PROBABILITY = 1e-3
# Bounds on the variance, as multiples of the mean. News comes in clumps, so the least is over 1.
# The most is for one past day, so that an earlier surge does not hide the next.
MIN_DISPERSION, MAX_DISPERSION = 1.5, 6.0
# Above this share of its collection, a query's own event may be what fills the collection.
SMALL_SHARE = 0.05


class Rise(NamedTuple):
    hours: int
    documents: int
    usual: float


def find_rise(matches: Counts, everything: Counts, ratio: float, least: int) -> Rise | None:
    """Both give hourly counts up to now: the query's, and those of its whole collection.

    They begin with the collection's first document, if that is less than HOURS ago.
    """
    days = min(len(matches), HOURS) // 24 - 1
    if days < MIN_PAST_DAYS or matches[-24:].sum() < least:
        return None
    # A row for each day, back from the latest.
    own, whole = (
        hours[-24 * (days + 1) :].reshape(-1, 24)[::-1] for hours in (matches, everything)
    )
    for hours in WINDOWS:
        if (count := own[0, -hours:].sum()) < least:
            continue
        usual, dispersion = _predict(own[1:], whole[1:], hours, whole[0, -hours:].sum() - count)
        # The upper tail of the negative binomial.
        probability = betainc(count, usual / (dispersion - 1), 1 - 1 / dispersion)
        if count >= ratio * usual and probability <= MAX_PROBABILITY:
            return Rise(hours, int(count), usual)
    return None


def _predict(own: Counts, whole: Counts, hours: int, others: float) -> tuple[float, float]:
    """The usual count of the same hours on this weekday, and its variance over its mean.

    Most queries match too little to show a weekly pattern, so the collection's stands in for it.
    `others` is how many documents of the latest such hours do not match.
    """
    counts, totals = own[:, -hours:].sum(axis=1), whole[:, -hours:].sum(axis=1)
    # Half a document is added, since a query that has had no match may still have one.
    daily_share = (own.sum() + 0.5) / max(whole.sum(), 1)
    share = max(daily_share, counts.sum() / max(totals.sum(), 1))
    if len(counts) < 7:
        usual = share * totals.max()
    else:
        usual = max(share * totals[6::7].mean(), np.median(counts[6::7]))
    # More of everything, as after a holiday or from new sources, is no surge.
    usual = max(usual, share * (others if share < SMALL_SHARE else min(others, totals.max())))
    # For hours in which the collection has had next to nothing.
    usual = max(usual, 0.25 * (own.sum() + 0.5) / own.size * hours)
    expected = share * totals[totals > 0]
    excess = np.minimum((counts[totals > 0] - expected) ** 2 / expected, MAX_DISPERSION)
    # A query that is most of its collection always has its share, so its own weeks are compared.
    weekly = (counts[7:] - counts[:-7]) ** 2 / np.maximum(counts[7:] + counts[:-7], 1)
    spreads = [values.mean() for values in (excess, weekly.clip(0, MAX_DISPERSION)) if len(values)]
    return float(usual), float(max([MIN_DISPERSION, *spreads]))
