"""A predictor's distribution in the training rows: all that a model remembers of them."""

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Floats
from cuckoo_triage.reading.column import Column

PERCENTILES = np.linspace(0, 100, 21)


class Profile(Struct, frozen=True):
    missing: float  # the share unknown
    typical: float | None  # the median, or the commonest level; None if never known
    percentiles: tuple[float, ...] = ()  # numbers: the least, every fifth percentile, the greatest
    mean: float = 0.0
    sd: float = 0.0
    shares: tuple[float, ...] = ()  # categories: each level's share of the known values


def profile_of(column: Column, values: Floats) -> Profile:
    known = np.sort(values[~np.isnan(values)])
    missing = 1 - len(known) / len(values)
    if not len(known):
        return Profile(missing, None, shares=(0.0,) * len(column.levels))
    if column.kind == "category":
        shares = np.bincount(known.astype(np.int64), minlength=len(column.levels)) / len(known)
        return Profile(missing, float(shares.argmax()), shares=tuple(shares.tolist()))
    # The nearest value, not an interpolated one, so that a count or a flag stays whole.
    percentiles = known[np.rint(PERCENTILES / 100 * (len(known) - 1)).astype(np.int64)].tolist()
    known = known.clip(-1e100, 1e100)  # or their squares overflow
    return Profile(missing, percentiles[10], tuple(percentiles), float(known.mean()), float(known.std()))
