"""Made-up patients, built from each predictor's profile and never from a row of the cohort."""

import numpy as np

from cuckoo_triage.arrays import Floats
from cuckoo_triage.model.model import Model
from cuckoo_triage.model.profile import Profile

PANEL = 10  # patients


def reference_panel(model: Model) -> Floats:
    """Each column has the cohort's spread and share of unknowns, and is shuffled by itself: a Latin hypercube.

    One patient of medians would not do. With many predictors that is a textbook case of the largest class.
    """
    rng = np.random.default_rng(0)
    panel = np.full((PANEL, len(model.profiles)), np.nan)
    for index, profile in enumerate(model.profiles):
        values, shares = likely_values(profile)
        if known := round(PANEL * (1 - profile.missing)) * bool(len(values)):
            places = np.searchsorted(np.cumsum(shares)[:-1], (np.arange(known) + 0.5) / known)
            panel[:known, index] = values[places]
    return rng.permuted(panel, axis=0)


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
