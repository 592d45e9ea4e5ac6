"""All that the model has to say about one patient."""

from msgspec import Struct

from cuckoo_triage.arrays import Floats
from cuckoo_triage.model.bedside.advice import WhatIf, needed_for_a_band, unknown_predictors, worth_measuring
from cuckoo_triage.model.bedside.explain import Explanation, explain
from cuckoo_triage.model.model import Model
from cuckoo_triage.model.triage import Band


class Answer(Struct, frozen=True):
    risks: Floats  # of each class
    predicted: int
    bands: tuple[Band, ...]  # of each class
    explanation: Explanation
    measure_next: WhatIf | None


class Assessment(Struct, frozen=True):
    patient: Floats
    answer: Answer | None  # None when too much is unknown, so that no risk can be shown by mistake
    unknown: tuple[int, ...]  # predictors, the one that matters most first
    needed: tuple[int, ...]  # the fewest of them that would give an answer


def assess(model: Model, patient: Floats) -> Assessment:
    prediction = model.predict(patient[None, :])
    unknown = tuple(unknown_predictors(model, patient))
    if prediction.withheld[0]:
        return Assessment(patient, None, unknown, tuple(needed_for_a_band(model, patient)) or unknown[:1])
    answer = Answer(
        prediction.risks[0],
        int(prediction.predicted[0]),
        tuple(map(Band, prediction.bands[0])),
        explain(model, patient),
        worth_measuring(model, patient),
    )
    return Assessment(patient, answer, unknown, ())
