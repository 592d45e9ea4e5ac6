"""All that the model has to say about one patient."""

from msgspec import Struct

from cuckoo_triage.arrays import Floats
from cuckoo_triage.model.bedside.advice import WhatIf, unknown_predictors, worth_measuring
from cuckoo_triage.model.bedside.explain import Explanation, explain
from cuckoo_triage.model.bedside.patient import Patient
from cuckoo_triage.model.model import Model
from cuckoo_triage.model.triage import Band


class Answer(Struct, frozen=True):
    """Each array has an entry for each class."""

    risks: Floats  # of the concern that goes by that class
    chances: Floats  # of the class itself
    predicted: int
    bands: tuple[Band, ...]
    lower: Floats
    upper: Floats
    known: Floats  # the share known of what the model goes by
    reach: Floats | None  # classes x 2: where knowing the rest would probably leave the risk; None if all is known
    doubtful: bool
    beyond: bool
    explanation: Explanation
    measure_next: WhatIf | None


class Assessment(Struct, frozen=True):
    patient: Patient
    answer: Answer | None  # None when nothing is known, so that no risk can be shown by mistake
    unknown: tuple[int, ...]  # predictors, the one that matters most first


def assess(model: Model, patient: Patient) -> Assessment:
    prediction, unknown = patient.predicted_by(model), tuple(unknown_predictors(model, patient))
    if prediction.withheld[0]:
        return Assessment(patient, None, unknown)
    forecast, risks = prediction.forecast, model.concern_risks(prediction.risks[0])
    answer = Answer(
        risks=risks,
        chances=forecast.risks[0],
        predicted=int(prediction.predicted[0]),
        bands=tuple(map(Band, prediction.bands[0])),
        lower=prediction.lower[0],
        upper=prediction.upper[0],
        known=forecast.known[0],
        reach=model.ladder.reach(risks, forecast.known[0]) if unknown else None,
        doubtful=bool(forecast.doubtful[0]),
        beyond=bool(forecast.beyond[0]),
        explanation=explain(model, patient),
        measure_next=worth_measuring(model, patient),
    )
    return Assessment(patient, answer, unknown)
