"""One patient, as far as they are known."""

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Floats
from cuckoo_triage.model.model import Model
from cuckoo_triage.model.triage import Prediction
from cuckoo_triage.reading.cells.passages import Texts


class Patient(Struct, frozen=True):
    values: Floats  # for each predictor; NaN is not yet known, unless it is marked below
    not_done: Flags
    texts: Texts = {}  # as typed, one for each column of free text

    @property
    def unknown(self) -> Flags:
        return np.isnan(self.values) & ~self.not_done

    def predicted_by(self, model: Model) -> Prediction:
        return model.with_texts(self.texts).predict(self.values[None, :], self.not_done)


def patient_of(values: Floats) -> Patient:
    """With every blank not yet known."""
    return Patient(values, np.zeros(len(values), bool))
