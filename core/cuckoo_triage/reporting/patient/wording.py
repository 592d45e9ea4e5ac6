"""What is said of one patient, on the page and on paper alike."""

import math
from collections.abc import Sequence

import numpy as np

from cuckoo_triage.cohort.cohort import Outcome
from cuckoo_triage.language import _, series
from cuckoo_triage.metrics.intervals import Estimate
from cuckoo_triage.model.bedside.advice import WhatIf
from cuckoo_triage.model.bedside.assessment import Answer
from cuckoo_triage.model.file import ModelFile, Performance
from cuckoo_triage.model.model import Model
from cuckoo_triage.model.triage import Band
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reporting.text.wording import class_phrase, decision_sentence, percent, whole, with_interval


def risk_text(risk: float) -> str:
    """Small risks get a decimal, because that is where a rule-out threshold lies."""
    return percent(max(min(risk, 1 - 1e-9), 1e-9), 1 if risk < 0.0995 else 0)


def frequency(risk: float) -> str:
    count = round(risk * 100)
    if count < 1:
        return _("Fewer than 1 in 100 patients like this")
    if count > 99:
        return _("More than 99 in 100 patients like this")
    return _("About {count} in 100 patients like this", count=count)


def value_text(column: Column, value: float) -> str:
    if math.isnan(value):
        return _("unknown")
    if column.kind == "category":
        return column.level_names[int(value)]
    unit = f"({column.unit})" if column.unit[:1].isdigit() else column.unit  # such as 0-10 or 10⁹/L
    return f"{value:.10g} {unit}".strip()


def field_title(column: Column) -> str:
    return _("{title} ({unit})", title=column.title, unit=column.unit) if column.unit else column.title


def listed(names: Sequence[str], most: int | None = None) -> str:
    shown = str(series(names[:most]))
    hidden = len(names) - len(names[:most])
    return _("{names} and {count} more", names=shown, count=hidden) if hidden else shown


def ranked(outcome: Outcome, answer: Answer) -> list[int]:
    """The classes of concern, the most probable first."""
    return sorted(outcome.concerns, key=lambda index: -answer.risks[index])


def differential(outcome: Outcome, answer: Answer) -> list[str]:
    """The headline for several diagnoses, and then those that remain open."""
    likely, open_ = (
        listed([outcome.names[index] for index in ranked(outcome, answer) if answer.bands[index] == band])
        for band in (Band.HIGH, Band.INTERMEDIATE)
    )
    first = _("Likely: {names}", names=likely) if likely else _("No diagnosis stands out")
    return [first, _("Not ruled out: {names}", names=open_)] if open_ else [first]


def band_span(model: Model, concern: int, band: Band) -> str:
    lower, upper = (risk_text(float(limits[concern])) for limits in model.triage.thresholds(model.policy))
    if band == Band.INTERMEDIATE:
        return _("from {low} to {high}", low=lower, high=upper)
    return _("below {limit}", limit=lower) if band == Band.LOW else _("above {limit}", limit=upper)


def band_records(file: ModelFile, concern: int, band: Band) -> list[str]:
    """What became of those who were put in this band when the model was tested."""
    sentences = []
    if (own := file.performance.of_band(concern, band)) and own.patients:
        sentences.append(
            _(
                "This band is for a risk {span}. In cross-validation, {events} of the {patients} patients in it had "
                "the outcome ({share}).",
                span=band_span(file.model, concern, band),
                **_counts(own.events, own.patients),
            )
        )
    else:
        sentences.append(_("In cross-validation no patient fell in this band, so it is untested."))
    if file.external and (other := file.external.of_band(concern, band)) and other.patients:
        counts = _counts(other.events, other.patients)
        sentences.append(_("In a second cohort, {events} of {patients} did ({share}).", **counts))
    return sentences


def _counts(events: int, patients: int) -> dict[str, str]:
    return {"events": whole(events), "patients": whole(patients), "share": percent(events / patients)}


def label_sentence(model: Model, answer: Answer) -> str:
    name = model.outcome.names[answer.predicted]
    return _("Predicted class: {name}. {rule}", name=name, rule=decision_sentence(model.policy))


def measuring_sentence(model: Model, option: WhatIf) -> str:
    concern = max(model.outcome.concerns, key=lambda index: np.ptp(option.risks[:, index]))
    risks = option.risks[:, concern]
    return _(
        "Most worth measuring next: {title}. Its usual results would put the risk of {event} between {low} and {high}.",
        title=model.predictors[option.predictor].title,
        event=class_phrase(model.outcome, concern),
        low=risk_text(risks.min()),
        high=risk_text(risks.max()),
    )


def model_sentences(file: ModelFile) -> list[str]:
    sentences = [
        _(
            "Model: {method}. Cross-validated AUC {auc} on {patients} patients.",
            method=listed([str(part) for part in file.method]),
            auc=_auc(file.performance),
            patients=whole(file.performance.patients),
        )
    ]
    if file.external:
        patients = whole(file.external.patients)
        sentences.append(_("On a second cohort of {patients}: AUC {auc}.", patients=patients, auc=_auc(file.external)))
    return sentences


def _auc(performance: Performance) -> str:
    return with_interval(Estimate(performance.auc, *performance.auc_interval))


def disclaimer() -> str:
    return _("This is a research tool, not a medical device. It supports clinical judgement and does not replace it.")
