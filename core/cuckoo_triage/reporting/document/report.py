"""What the report says, in order. Every figure in it comes from the tables and charts that the pages show."""

from collections.abc import Iterable, Sequence
from datetime import date

from msgspec import Struct

from cuckoo_triage.cohort.checks.leak_checks import possible_leaks
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.evaluation.bedside import model_file_of
from cuckoo_triage.evaluation.comparators.contest import contests
from cuckoo_triage.evaluation.comparison import is_same_run, leaderboard
from cuckoo_triage.evaluation.experiments import REPLICATIONS, Experiment
from cuckoo_triage.evaluation.external.validation import Validation, scored_validation
from cuckoo_triage.evaluation.performance.discrimination import auc_estimate
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.evaluation.scored import scored
from cuckoo_triage.language import _, joined
from cuckoo_triage.reading.spelling import listing
from cuckoo_triage.reporting.charts.flow import flow_chart
from cuckoo_triage.reporting.comparators.sentences import added_value_sentences, contest_verdict
from cuckoo_triage.reporting.document.command import CODEBOOK, MOST_LISTED, repeat_command
from cuckoo_triage.reporting.document.document import Document
from cuckoo_triage.reporting.document.exhibits import exhibits
from cuckoo_triage.reporting.document.passages import calibration_findings, simulated_warning, write_bands
from cuckoo_triage.reporting.document.plates import Plate, main_plate, plate_of
from cuckoo_triage.reporting.document.sheets import run_tables
from cuckoo_triage.reporting.document.tripod import checklist
from cuckoo_triage.reporting.document.validation import write_validation
from cuckoo_triage.reporting.external.transport import transport_sentences
from cuckoo_triage.reporting.sheet import Sheet
from cuckoo_triage.reporting.tables.levels import levels_sentence
from cuckoo_triage.reporting.tables.stages import stages_sentence
from cuckoo_triage.reporting.tables.table_one import table_one, table_one_caption
from cuckoo_triage.reporting.text import sentences
from cuckoo_triage.reporting.text.answers import further_answers
from cuckoo_triage.reporting.text.methods import write_methods
from cuckoo_triage.reporting.text.wording import whole, with_interval
from cuckoo_triage.training.catalogue import recipe_title


class Findings(Struct, frozen=True):
    """The run that is reported, and what else was done on its cohort."""

    run: Run
    runs: tuple[Run, ...] = ()  # this one among them
    experiments: tuple[Experiment, ...] = ()
    validations: tuple[Validation, ...] = ()  # the last is reported in full


def plates_of(findings: Findings) -> list[Plate]:
    """Those of the run itself."""
    charts = exhibits(findings.run, findings.runs, findings.experiments)
    return [main_plate(charts), plate_of(flow_chart(findings.run)), *map(plate_of, charts)]


def compose(findings: Findings) -> Document:
    run = findings.run
    made = _("Made with Cuckoo Triage on {date} from {file}.", date=date.today(), file=run.cohort.source.filename)
    outcome = run.cohort.outcome.title
    title = (
        _("A model to predict “{outcome}” (simulated data)", outcome=outcome)
        if run.cohort.simulated
        else _("A model to predict “{outcome}”", outcome=outcome)
    )
    document = Document(title, made)
    unplaced = _Unplaced([*run_tables(run, findings.runs, findings.experiments), *plates_of(findings)])
    experiments = [unplaced.take(f"{experiment.name}_") for experiment in findings.experiments]
    comparison = unplaced.take("leaderboard", "compare_")

    _summary(document, findings)
    _patients(document, run, unplaced)
    write_methods(document, run)
    _results(document, run, unplaced)
    _comparisons(document, findings, comparison, experiments)
    if findings.validations:
        write_validation(document, model_file_of(run), findings.validations)
    document.section("limitations", _("Limitations"))
    document.bullets(_limitations(findings))
    _repeating(document, run)
    document.section("checklist", _("Reporting checklist"))
    document.show(checklist(document.sections))
    return document


def _summary(document: Document, findings: Findings) -> None:
    run, result = findings.run, scored(findings.run)
    opening = _(
        "A model for “{outcome}” was developed on {rows} rows (candidate predictors: {predictors}). Method: {recipe}. "
        "Tested by {design}, its AUC, with the 95% interval, was {auc}.",
        outcome=result.outcome.title,
        rows=whole(len(run.cohort)),
        predictors=len(run.cohort.predictors),
        recipe=recipe_title(run.recipe),
        design=run.design.title,
        auc=with_interval(auc_estimate(result)),
    )
    external = _("No external validation is reported here.")
    if findings.validations:
        external = _(
            "In an external cohort of {rows} rows, the AUC was {auc}.",
            rows=whole(len(findings.validations[-1].cohort)),
            auc=with_interval(auc_estimate(scored_validation(findings.validations[-1], run.model))),
        )
    document.section("summary", _("Summary"))
    document.say(simulated_warning() if run.cohort.simulated else "")
    document.say(opening, sentences.verdict(result), external)
    document.say(*further_answers(result))
    if leaks := possible_leaks(run.cohort):
        document.say(_("These figures may be too good."), *map(str, leaks))
    write_bands(document, result)


class _Unplaced:
    """The tables and figures that no section has yet taken, so that each appears exactly once."""

    def __init__(self, items: Iterable[Sheet | Plate]) -> None:
        self._items = list(items)

    def take(self, *prefixes: str) -> list[Sheet | Plate]:
        taken: list[Sheet | Plate] = []
        for prefix in prefixes:
            taken += [item for item in self._items if item.name.startswith(prefix)]
            self._items = [item for item in self._items if not item.name.startswith(prefix)]
        return taken


def _patients(document: Document, run: Run, unplaced: _Unplaced) -> None:
    cohort = run.cohort
    document.section("patients", _("Participants"))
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


def _results(document: Document, run: Run, unplaced: _Unplaced) -> None:
    result = scored(run)
    document.section("results", _("Results"))
    document.section("performance", _("Performance"), level=2)
    document.say(_("All results are for rows that the predicting model had not seen."))
    document.bullets(calibration_findings(result))
    document.show(
        *unplaced.take("performance", "panels", "rates", "confusion", "roc", "precision", "calibration", "decision")
    )
    if parts := unplaced.take("transport"):
        document.section("transport", _("Over time") if result.sites is None else _("By site"), level=2)
        document.say(*transport_sentences(result))
        document.show(*parts)
    if levels := unplaced.take("levels"):
        document.section("levels", _("Under-triage and over-triage"), level=2)
        document.say(levels_sentence(result))
        document.show(*levels)
    for place, (column, contest) in enumerate(contests(result), 1):
        document.section(f"comparator_{place}", _("The model against “{name}”", name=column.title), level=2)
        document.say(*contest_verdict(column, contest), *(added_value_sentences(contest) if contest else ()))
        document.show(*unplaced.take(f"comparator_{place}_"))
    document.section("bands", _("Triage bands"), level=2)
    write_bands(document, result)
    document.show(*unplaced.take("bands", "risk_distribution", "thresholds"))
    if stages := unplaced.take("stages"):
        document.section("stages", _("With less known"), level=2)
        document.say(stages_sentence(run))
        document.show(*stages)
    document.section("importance", _("Predictors"), level=2)
    document.show(*unplaced.take("importance", "selection"))
    if subgroups := unplaced.take("subgroups"):
        document.section("subgroups", _("Subgroups"), level=2)
        document.show(*subgroups)
    document.section("training", _("Folds and search"), level=2)
    document.show(*unplaced.take("fold", "resampling", "settings", ""))


def _comparisons(
    document: Document, findings: Findings, comparison: Sequence[Sheet | Plate], experiments: list[list[Sheet | Plate]]
) -> None:
    if comparison:
        board = leaderboard(findings.runs, findings.run)
        (own,) = (standing for standing in board.standings if is_same_run(standing.run, findings.run))
        document.section("comparison", _("Comparison of recipes"))
        document.say(
            _("This report is about {run}.", run=sentences.run_label(own.number, own.run)),
            *sentences.comparison_sentences(board),
        )
        document.show(*comparison)
    for experiment, items in zip(findings.experiments, experiments, strict=True):
        document.section(f"experiment_{experiment.name}", str(REPLICATIONS[experiment.name].title))
        document.say(str(REPLICATIONS[experiment.name].about), *sentences.experiment_sentences(experiment))
        document.show(*items)


def _limitations(findings: Findings) -> list[str]:
    run = findings.run
    found = [simulated_warning()] if run.cohort.simulated else []
    found += map(str, run.cohort.limitations)
    if not findings.validations and run.design.parts is None:
        found.append(_("Validation was internal only. At another site or time the model may do worse."))
    if len(findings.runs) > 1:
        found.append(
            _(
                "Recipes tried on this cohort: {count}. The figures of one chosen for its results are a little "
                "optimistic.",
                count=len(findings.runs),
            )
        )
    return [
        *found,
        _("The intervals treat the out-of-fold risks as fixed, so they leave out how the folds and training vary."),
        _("Cuckoo Triage is a research tool, not a medical device."),
    ]


def _repeating(document: Document, run: Run) -> None:
    source = run.cohort.source
    document.section("repeat", _("Repeating this run"))
    document.say(repeat_instructions(run))
    document.code(repeat_command(run))
    document.say(_("The cohort's file must have this SHA-256 checksum:"))
    document.code(source.checksum)
    document.say(
        _(
            "With the same versions it gives the same figures, apart from times. It repeats this run alone, without "
            "any comparison or external validation. Add --save-model FILE to keep the model."
        )
    )


def repeat_instructions(run: Run) -> str:
    return _(
        "Put {file} in the folder that holds {codebook} from the report's zip, and run this there. The zip does not "
        "hold the cohort; the Report page offers its file, a sample's too.",
        file=run.cohort.source.filename,
        codebook=CODEBOOK,
    )


def _credit(credit: str) -> str:
    return _("Source: {credit}", credit=credit) if credit else ""
