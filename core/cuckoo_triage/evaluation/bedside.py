"""From a run to the model that goes to the bedside: its record comes along, and its cohort stays behind."""

from msgspec import structs

from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.evaluation.performance.bands import band_counts
from cuckoo_triage.evaluation.performance.discrimination import auc_estimate
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.evaluation.scored import Scored, scored
from cuckoo_triage.evaluation.validation import Validation, scored_validation
from cuckoo_triage.metrics.intervals import count_patients
from cuckoo_triage.model.file import BandRecord, ModelFile, Performance
from cuckoo_triage.reading.column import Column
from cuckoo_triage.training.catalogue import LEARNERS, OPTIMIZERS, RESAMPLERS


def model_file_of(run: Run, validation: Validation | None = None) -> ModelFile:
    recipe = run.recipe
    return ModelFile(
        model=run.model,
        codebook=_without_identifiers(run.cohort),
        performance=_performance(scored(run)),
        method=(
            LEARNERS[recipe.learner].title,
            RESAMPLERS[recipe.resampling].title,
            OPTIMIZERS[recipe.optimizer].title,
        ),
        credit=run.cohort.source.credit,
        external=_performance(scored_validation(validation, run.model)) if validation else None,
    )


def _performance(result: Scored) -> Performance:
    auc = auc_estimate(result)
    lower, upper = result.model.triage.thresholds(result.model.policy)
    records = tuple(
        BandRecord(concern, int(band), count.patients, count.events, (float(lower[concern]), float(upper[concern])))
        for concern in result.outcome.concerns
        for band, count in band_counts(result, concern).items()
    )
    return Performance(count_patients(result.cohort.patients), auc.value, (auc.low, auc.high), records)


def _without_identifiers(cohort: Cohort) -> Codebook:
    """The levels of a column that the model does not use may be names, record numbers or notes."""
    columns = cohort.codebook.columns
    ids = cohort.codebook.with_role("patient_id")
    named = (Column(column.name, column.role, "id", derivation=column.derivation) for column in ids)
    needed = {column.name: column for column in (*cohort.codebook.inputs_of(cohort.predictors), *cohort.predictors)}
    outcome = (column for column in columns if column.role == "outcome")
    return structs.replace(cohort.codebook, columns=(*named, *needed.values(), *outcome))
