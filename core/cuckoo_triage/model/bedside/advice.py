"""What would change the answer: another value of one predictor, or measuring one that is unknown."""

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Floats
from cuckoo_triage.model.bedside.patient import Patient
from cuckoo_triage.model.made_up import likely_values
from cuckoo_triage.model.model import Model

CURVE_POINTS = 61
MOST_TRIED = 25  # unknown predictors, the most influential
LEAST_MOVE = 0.02  # of a risk


class WhatIf(Struct, frozen=True):
    predictor: int
    values: Floats
    risks: Floats  # values x concerns
    lower: Floats  # for each class, the limits of the bands with this predictor known
    upper: Floats


def by_influence(model: Model) -> list[int]:
    """Every predictor, the one that matters most first."""
    return np.argsort(-model.influence, kind="stable").tolist()


def unknown_predictors(model: Model, patient: Patient) -> list[int]:
    """Those that the model uses, the one that matters most first."""
    wanted = patient.unknown & (model.influence > 0)
    return [index for index in by_influence(model) if wanted[index]]


def what_if(model: Model, patient: Patient, predictor: int) -> WhatIf:
    """The risks over all that the cohort showed of one predictor, with the patient's other values held."""
    profile = model.profiles[predictor]
    if profile.percentiles:
        values = np.linspace(profile.percentiles[0], profile.percentiles[-1], CURVE_POINTS)
        if all(value == round(value) for value in profile.percentiles):
            values = np.round(values)
        values = np.append(values, profile.percentiles)  # a skewed laboratory value needs points where patients are
    else:
        values = likely_values(profile)[0]
    values = np.unique(np.append(values, patient.values[predictor]))
    values = values[~np.isnan(values)]
    prediction = model.with_texts(patient.texts).predict(_varied(patient, predictor, values), patient.not_done)
    return WhatIf(
        predictor,
        values,
        model.concern_risks(prediction.risks),
        prediction.lower.max(axis=0),
        prediction.upper.max(axis=0),
    )


def worth_measuring(model: Model, patient: Patient) -> WhatIf | None:
    """The unknown predictor whose likely values would move this patient's risk most, if enough to matter."""
    unknown = [index for index in unknown_predictors(model, patient) if model.profiles[index].typical is not None]
    tried = [(index, *likely_values(model.profiles[index])) for index in unknown[:MOST_TRIED]]
    if not tried:
        return None
    rows = np.concatenate([_varied(patient, index, values) for index, values, _shares in tried])
    prediction, options = model.with_texts(patient.texts).predict(rows, patient.not_done), []
    places = np.split(np.arange(len(rows)), np.cumsum([len(values) for _index, values, _shares in tried])[:-1])
    for (index, values, shares), at in zip(tried, places, strict=True):
        risks, bands = model.concern_risks(prediction.risks[at]), prediction.bands[at][:, list(model.outcome.concerns)]
        if np.ptp(bands, axis=0).any() or np.ptp(risks, axis=0).max() >= LEAST_MOVE:
            option = WhatIf(index, values, risks, prediction.lower[at].max(axis=0), prediction.upper[at].max(axis=0))
            options.append((float((shares @ np.abs(risks - shares @ risks)).sum()), option))
    return max(options, key=lambda pair: pair[0])[1] if options else None


def _varied(patient: Patient, predictor: int, values: Floats) -> Floats:
    rows = np.tile(patient.values, (len(values), 1))
    rows[:, predictor] = values
    return rows
