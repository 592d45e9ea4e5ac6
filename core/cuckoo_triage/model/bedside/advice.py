"""What would change the answer: another value of one predictor, or measuring one that is unknown."""

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Floats
from cuckoo_triage.model.bedside.reference import likely_values
from cuckoo_triage.model.model import MOST_UNKNOWN, Model

CURVE_POINTS = 61
MOST_TRIED = 25  # unknown predictors, the most influential
LEAST_MOVE = 0.02  # of a risk


class WhatIf(Struct, frozen=True):
    predictor: int
    values: Floats
    risks: Floats  # values x classes


def by_influence(model: Model) -> list[int]:
    """Every predictor, the one that matters most first."""
    return np.argsort(-model.influence, kind="stable").tolist()


def unknown_predictors(model: Model, patient: Floats) -> list[int]:
    return [index for index in by_influence(model) if np.isnan(patient[index])]


def needed_for_a_band(model: Model, patient: Floats) -> list[int]:
    """The fewest unknown predictors that would let the model give a band."""
    unknown = unknown_predictors(model, patient)
    still_unknown = np.cumsum(model.influence[unknown][::-1])[::-1]
    return unknown[: np.count_nonzero(still_unknown > MOST_UNKNOWN)]


def what_if(model: Model, patient: Floats, predictor: int) -> WhatIf:
    """The risks over all that the cohort showed of one predictor, with the patient's other values held."""
    profile = model.profiles[predictor]
    if profile.percentiles:
        values = np.linspace(profile.percentiles[0], profile.percentiles[-1], CURVE_POINTS)
        if all(value == round(value) for value in profile.percentiles):
            values = np.round(values)
        values = np.append(values, profile.percentiles)  # a skewed laboratory value needs points where patients are
    else:
        values = likely_values(profile)[0]
    values = np.unique(np.append(values, patient[predictor]))
    values = values[~np.isnan(values)]
    return WhatIf(predictor, values, model.ensemble.risks(_varied(patient, predictor, values)))


def worth_measuring(model: Model, patient: Floats) -> WhatIf | None:
    """The unknown predictor whose likely values would move this patient's risk most, with those values."""
    tried = [
        (index, *likely_values(model.profiles[index]))
        for index in unknown_predictors(model, patient)[:MOST_TRIED]
        if model.influence[index] > 0 and model.profiles[index].typical is not None
    ]
    if not tried:
        return None
    scored = model.ensemble.risks(np.concatenate([_varied(patient, index, values) for index, values, _ in tried]))
    risks = np.split(scored, np.cumsum([len(values) for _, values, _ in tried])[:-1])
    spreads = [(shares @ np.abs(part - shares @ part)).sum() for part, (*_, shares) in zip(risks, tried, strict=True)]
    best = next((place for place in np.argsort(spreads)[::-1] if _matters(model, risks[place])), None)
    return None if best is None else WhatIf(tried[best][0], tried[best][1], risks[best])


def _matters(model: Model, risks: Floats) -> bool:
    """The result could change a band, or move a risk far enough for a doctor to care."""
    bands = model.triage.bands(risks, np.zeros(len(risks), bool), model.policy)[:, list(model.outcome.concerns)]
    return bool(np.ptp(bands, axis=0).any() or np.ptp(risks, axis=0).max() >= LEAST_MOVE)


def _varied(patient: Floats, predictor: int, values: Floats) -> Floats:
    rows = np.tile(patient, (len(values), 1))
    rows[:, predictor] = values
    return rows
