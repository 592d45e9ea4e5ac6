"""Made-up patients, built from each predictor's profile and never from a row of the cohort."""

import numpy as np

from core.arrays import Floats
from core.model.model import Model
from core.model.profile import Profile

MOSTLY_MISSING = 0.5


def typical_patient(model: Model) -> Floats:
    """Each median or commonest level, and unknown where most patients had no value."""
    return np.array(
        [
            np.nan if profile.typical is None or profile.missing > MOSTLY_MISSING else profile.typical
            for profile in model.profiles
        ]
    )


def example_patient(model: Model, seed: int) -> Floats:
    """Each value is drawn by itself, so that the whole is nobody's."""
    rng = np.random.default_rng(seed)
    spreads = [likely_values(profile) for profile in model.profiles]
    return np.array([rng.choice(values, p=shares) if len(values) else np.nan for values, shares in spreads])


def likely_values(profile: Profile) -> tuple[Floats, Floats]:
    """A few values that stand for the predictor's distribution, and the share of patients near each."""
    if profile.percentiles:
        values, counts = np.unique(profile.percentiles[1::2], return_counts=True)  # the middle of each tenth
        return values, counts / counts.sum()
    shares = np.array(profile.shares)
    seen = np.flatnonzero(shares)
    return seen.astype(float), shares[seen] / shares.sum()
