"""How far two groups of patients differ in one predictor, from their profiles alone."""

import math
from collections.abc import Sequence

import numpy as np

from cuckoo_triage.arrays import Floats
from cuckoo_triage.model.profile import Profile, profile_of
from cuckoo_triage.reading.column import Column


def standardised_difference(column: Column, first: Floats, second: Floats) -> float:
    if min(np.count_nonzero(~np.isnan(group)) for group in (first, second)) < 2:
        return math.nan
    return difference_of(profile_of(column, first), profile_of(column, second))


def difference_of(first: Profile, second: Profile) -> float:
    """The standardised mean difference, without sign; for categories, Yang and Dalton's (2012). NaN if untold."""
    if first.typical is None or second.typical is None:
        return math.nan
    if first.shares:
        return _between_shares([np.array(first.shares), np.array(second.shares)])
    (one, one_sd), (other, other_sd) = _moments(first), _moments(second)
    gap, spread = abs(one - other), math.hypot(one_sd, other_sd) / math.sqrt(2)
    return gap / spread if spread else math.inf if gap else 0.0


def _moments(profile: Profile) -> tuple[float, float]:
    """A file of version 1 has only the percentiles."""
    inner = profile.percentiles[1:-1]
    return profile.moments or (float(np.mean(inner)), float(np.std([inner[0], *inner, inner[-1]], ddof=1)))


def _between_shares(shares: Sequence[Floats]) -> float:
    if not (shares[0] * shares[1]).any():
        return np.inf  # no category in common
    gap = shares[0] - shares[1]
    covariance = np.mean([np.diag(share) - np.outer(share, share) for share in shares], axis=0)
    return float(np.sqrt(np.abs(gap @ np.linalg.pinv(covariance, rcond=1e-10, hermitian=True) @ gap)))
