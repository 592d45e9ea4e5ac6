"""The report's Results: a few figures and tables in the main text, and the rest in the supplement."""

from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.evaluation.comparators.contest import contests
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.evaluation.scored import Scored, scored
from cuckoo_triage.language import _, joined
from cuckoo_triage.reading.spelling import listing
from cuckoo_triage.reporting.comparators.sentences import added_value_sentences, contest_verdict
from cuckoo_triage.reporting.document.command import MOST_LISTED
from cuckoo_triage.reporting.document.passages import calibration_findings, write_bands
from cuckoo_triage.reporting.document.unplaced import Unplaced
from cuckoo_triage.reporting.external.transport import transport_sentences
from cuckoo_triage.reporting.sheet import Sheet
from cuckoo_triage.reporting.tables.levels import levels_sentence
from cuckoo_triage.reporting.tables.stages import complete_case_sentence, stages_sentence
from cuckoo_triage.reporting.tables.table_one import table_one, table_one_caption
from cuckoo_triage.reporting.text.wording import whole
from cuckoo_triage.reporting.typesetting.document import Document

LONGEST_IN_MAIN = 45  # rows of odds ratios


def write_results(document: Document, run: Run, unplaced: Unplaced) -> None:
    result = scored(run)
    document.section("results", _("Results"))
    _patients(document, run, unplaced)
    _model(document, run, unplaced)
    document.section("performance", _("Performance"), level=2)
    document.say(_("All results are for rows that the predicting model had not seen."), *calibration_findings(result))
    document.show(unplaced.main_table(), *unplaced.take("panels"))
    document.annex(*unplaced.take("performance", "confusion", "precision"))
    _beyond_the_auc(document, result, unplaced)
    document.section("bands", _("Triage bands"), level=2)
    write_bands(document, result)
    document.show(*unplaced.take("bands"))
    document.annex(*unplaced.take("risk_distribution", "thresholds"))
    if any(said := (stages_sentence(run), complete_case_sentence(run))):
        document.section("stages", _("Sensitivity analyses"), level=2)
        document.say(*said)
        document.annex(*unplaced.take("stages", "complete_cases"))
    if subgroups := unplaced.take("subgroups"):
        document.section("subgroups", _("Subgroups"), level=2)
        document.annex(*subgroups)


def _model(document: Document, run: Run, unplaced: Unplaced) -> None:
    document.section("model", _("The model"), level=2)
    counts = {"count": int((run.model.influence > 0).sum()), "total": len(run.cohort.predictors)}
    document.say(
        _("The final model used {count} of {total} candidate predictors.", **counts),
        "" if run.model.readable else _("It has no closed form; its saved file specifies it in full."),
    )
    sheets = unplaced.take("points", "totals", "odds_ratios")
    long = [
        each
        for each in sheets
        if isinstance(each, Sheet) and each.name == "odds_ratios" and len(each.frame) > LONGEST_IN_MAIN
    ]
    document.show(*([] if long else sheets), *(unplaced.take("nomogram") or unplaced.take("importance")))
    document.annex(*long, *unplaced.take("equation", "effect_", "importance", "selection"))


def _beyond_the_auc(document: Document, result: Scored, unplaced: Unplaced) -> None:
    if result.parts:
        document.section(result.parts.kind, _("Over time") if result.sites is None else _("By site"), level=2)
        document.say(*transport_sentences(result))
        document.show(*unplaced.take("transport_auc"))
        document.annex(*unplaced.take("transport"))
    if result.outcome.urgency:
        document.section("levels", _("Under-triage and over-triage"), level=2)
        document.say(levels_sentence(result))
        document.show(*unplaced.take("levels", kind=Sheet))
        document.annex(*unplaced.take("levels"))
    for place, (column, contest) in enumerate(contests(result), 1):
        document.section(f"comparator_{place}", _("The model against “{name}”", name=column.title), level=2)
        document.say(*contest_verdict(column, contest), *(added_value_sentences(contest) if contest else ()))
        document.show(*unplaced.take("comparator_1_roc"))
        document.annex(*unplaced.take(f"comparator_{place}_"))


def _patients(document: Document, run: Run, unplaced: Unplaced) -> None:
    cohort = run.cohort
    document.section("patients", _("Participants"), level=2)
    counts = {"rows": whole(cohort.source.rows), "analysed": whole(len(cohort))}
    document.say(
        _("The file held {rows} rows, of which {analysed} were analysed.", **counts), _credit(cohort.source.credit)
    )
    document.show(*unplaced.take("patient_flow"), _table_one(cohort))


def _table_one(cohort: Cohort) -> Sheet:
    caption = table_one_caption(cohort)
    if hidden := [column.title for column in cohort.predictors if len(column.levels) > MOST_LISTED]:
        unseen = _("Not shown, for having over {most} levels: {names}.", most=MOST_LISTED, names=listing(hidden))
        caption = joined([caption, unseen])
    return Sheet("characteristics", _("The patients, by outcome"), caption, table_one(_listable(cohort)))


def _listable(cohort: Cohort) -> Cohort:
    """Without any category of very many levels, which may be an identifier."""
    return cohort.keeping([len(column.levels) <= MOST_LISTED for column in cohort.predictors])


def _credit(credit: str) -> str:
    return _("Source: {credit}", credit=credit) if credit else ""
