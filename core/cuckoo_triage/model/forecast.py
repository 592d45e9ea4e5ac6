"""A patient's risks with what qualifies them, before any threshold is applied."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, structs

from cuckoo_triage.arrays import Flags, Floats, Ints


class Forecast(Struct, frozen=True):
    risks: Floats  # rows x classes, calibrated
    known: Floats  # rows x classes: the share known of what the model goes by; 1 for a complete patient
    doubtful: Flags  # something is extreme or suspect, so nothing is ruled out
    beyond: Flags  # far from all the training rows, so the additive model had a say
    withheld: Flags  # nothing that the model uses is known

    def take(self, rows: Ints | Flags) -> "Forecast":
        return Forecast(*(part[rows] for part in structs.astuple(self)))


def complete(risks: Floats) -> Forecast:
    """The forecast for ordinary patients of whom everything is known."""
    return Forecast(risks, np.ones_like(risks), *(np.zeros(len(risks), bool) for _flag in range(3)))


def stacked(forecasts: Sequence[Forecast]) -> Forecast:
    return Forecast(*map(np.concatenate, zip(*map(structs.astuple, forecasts), strict=True)))
