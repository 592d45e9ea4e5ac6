"""A predictor's distribution in the training rows: all that a model remembers of them."""

from collections.abc import Iterable, Sequence

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Floats
from cuckoo_triage.cohort.codebook.plausible import with_plausible_range
from cuckoo_triage.reading.column import Column

PERCENTILES = np.linspace(0, 100, 21)
SLACK = 0.1  # of the cohort's range: a value that passes it by less is not extreme


class Profile(Struct, frozen=True):
    missing: float  # the share unknown
    typical: float | None  # the median, or the commonest level; None for free text, or if never known
    percentiles: tuple[float, ...] = ()  # numbers: the least, every fifth percentile, the greatest
    shares: tuple[float, ...] = ()  # categories: each level's share of the known values
    moments: tuple[float, float] | None = None  # numbers: the mean and the standard deviation


def profile_of(column: Column, values: Floats) -> Profile:
    known = np.sort(values[~np.isnan(values)])
    missing = 1 - len(known) / len(values)
    if not len(known) or column.kind == "text":
        return Profile(missing, None, shares=(0.0,) * len(column.levels))
    if column.kind == "category":
        shares = np.bincount(known.astype(np.int64), minlength=len(column.levels)) / len(known)
        return Profile(missing, float(shares.argmax()), shares=tuple(shares.tolist()))
    # The nearest value, not an interpolated one, so that a count or a flag stays whole.
    percentiles = known[np.rint(PERCENTILES / 100 * (len(known) - 1)).astype(np.int64)].tolist()
    with np.errstate(all="ignore"):
        moments = float(known.mean()), float(known.std(ddof=min(len(known) - 1, 1)))
    return Profile(missing, percentiles[10], tuple(percentiles), moments=moments)


def extreme_values(profiles: Sequence[Profile], values: Floats) -> Flags:
    """Rows x predictors: a number clearly outside the cohort's range."""
    low, high = np.array(list(map(usual_range, profiles))).T
    return (values < low) | (values > high)


def usual_range(profile: Profile) -> tuple[float, float]:
    low, high = profile.percentiles[:: len(PERCENTILES) - 1] or (np.nan, np.nan)
    slack = SLACK * high - SLACK * low
    return low - slack, high + slack


def unseen_levels(profiles: Sequence[Profile], values: Floats) -> Flags:
    """Rows x predictors: a category that nobody in the cohort had."""
    unseen = np.zeros(values.shape, bool)
    for index, profile in enumerate(profiles):
        if not all(profile.shares):
            unseen[:, index] = np.isin(values[:, index], np.flatnonzero(np.equal(profile.shares, 0)))
    return unseen


def checked_columns(predictors: Sequence[Column], profiles: Iterable[Profile]) -> tuple[Column, ...]:
    """The predictors as new patients are read by them, each number with a plausible range."""
    return tuple(with_plausible_range(c, profile.percentiles) for c, profile in zip(predictors, profiles, strict=True))
