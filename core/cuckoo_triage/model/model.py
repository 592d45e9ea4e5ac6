"""The finished model, and the one way to get a prediction from it."""

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.cohort.cohort import Outcome
from cuckoo_triage.model.ensemble import Ensemble
from cuckoo_triage.model.profile import Profile
from cuckoo_triage.model.triage import Policy, Triage
from cuckoo_triage.reading.column import Column

MOST_UNKNOWN = 0.4  # of the predictors' influence; with more unknown, no band is given


class Prediction(Struct, frozen=True):
    risks: Floats  # rows x classes, calibrated
    predicted: Ints
    bands: Ints  # rows x classes, of `Band`
    withheld: Flags  # too much of what matters is unknown


class Model(Struct, frozen=True):
    outcome: Outcome
    predictors: tuple[Column, ...]
    profiles: tuple[Profile, ...]
    influence: Floats  # how far each predictor moves the risk; sums to 1, and is 0 for one not used
    ensemble: Ensemble
    triage: Triage
    policy: Policy = Policy()
    simulated: bool = False

    def predict(self, values: Floats) -> Prediction:
        """`values` is laid out as `Cohort.values`."""
        risks = self.ensemble.risks(values)
        withheld = self.unknown_share(values) > MOST_UNKNOWN
        bands = self.triage.bands(risks, withheld, self.policy)
        return Prediction(risks, self.triage.labels(risks, self.policy), bands, withheld)

    def unknown_share(self, values: Floats) -> Floats:
        """For each row, the share of the influence that lies with its unknown values."""
        return np.isnan(values) @ self.influence
