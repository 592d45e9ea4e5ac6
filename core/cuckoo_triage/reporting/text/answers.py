"""The answers that a summary gives after the AUC."""

from cuckoo_triage.evaluation.comparators.contest import contests
from cuckoo_triage.evaluation.scored import Scored
from cuckoo_triage.reporting.comparators.sentences import contest_verdict
from cuckoo_triage.reporting.external.transport import transport_sentences
from cuckoo_triage.reporting.tables.levels import levels_sentence


def further_answers(result: Scored) -> list[str]:
    verdicts = [sentence for column, contest in contests(result) for sentence in contest_verdict(column, contest)]
    levels = levels_sentence(result) if result.outcome.urgency else ""
    return list(filter(None, (*transport_sentences(result), levels, *verdicts)))
