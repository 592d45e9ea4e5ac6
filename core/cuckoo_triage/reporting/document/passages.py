"""Paragraphs that the report of a run and that of a validation share."""

from cuckoo_triage.evaluation.performance.reliability import reliability
from cuckoo_triage.evaluation.scored import Scored
from cuckoo_triage.language import _
from cuckoo_triage.reporting.document.document import Document
from cuckoo_triage.reporting.text import sentences
from cuckoo_triage.reporting.text.wording import class_phrase


def write_bands(document: Document, result: Scored) -> None:
    for concern in result.outcome.concerns:
        document.say(*sentences.band_sentences(result, concern))


def calibration_findings(result: Scored) -> list[str]:
    return [
        _(
            "Calibration for {event}: {finding}",
            event=class_phrase(result.outcome, concern),
            finding=sentences.calibration_sentence(reliability(result, concern)),
        )
        for concern in result.outcome.concerns
    ]


def simulated_warning() -> str:
    return _("These patients were made by a program. Nothing learned from them applies to real ones.")
