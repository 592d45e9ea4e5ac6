"""Made-up patients, built from each predictor's profile and never from a row of the cohort."""

from collections.abc import Sequence

import numpy as np

from cuckoo_triage.arrays import Floats
from cuckoo_triage.model.profile import Profile


def made_up_patients(profiles: Sequence[Profile], count: int, seed: int) -> Floats:
    """Rows x predictors, with nothing missing. Each value is drawn by itself, so that the whole is nobody's."""
    rng = np.random.default_rng(seed)
    spreads = map(likely_values, profiles)
    drawn = [
        rng.choice(values, count, p=shares) if len(values) else np.full(count, np.nan) for values, shares in spreads
    ]
    return np.column_stack(drawn)


def likely_values(profile: Profile) -> tuple[Floats, Floats]:
    """A few values that stand for the predictor's distribution, and the share of patients near each."""
    if profile.percentiles:
        values, counts = np.unique(profile.percentiles[1::2], return_counts=True)  # the middle of each tenth
        return values, counts / counts.sum()
    shares = np.array(profile.shares)
    seen = np.flatnonzero(shares)
    return seen.astype(float), shares[seen] / shares.sum()
