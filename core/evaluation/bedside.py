"""From a run to the model that goes to the bedside: its record comes along, and its cohort stays behind."""

from msgspec import structs

from core.cohort.codebook import Codebook, Column
from core.cohort.cohort import Cohort
from core.evaluation.bands import band_counts
from core.evaluation.discrimination import auc_estimate
from core.evaluation.intervals import count_patients
from core.evaluation.run import Run
from core.evaluation.scored import Scored, scored, scored_by
from core.evaluation.validation import Validation
from core.model.file import BandRecord, ModelFile, Performance
from core.training.catalogue import LEARNERS, OPTIMIZERS, RESAMPLERS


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
        external=_performance(scored_by(run.model, validation.cohort)) if validation else None,
    )


def _performance(result: Scored) -> Performance:
    auc = auc_estimate(result)
    records = tuple(
        BandRecord(concern, int(band), count.patients, count.events)
        for concern in result.outcome.concerns
        for band, count in band_counts(result, concern).items()
    )
    return Performance(count_patients(result.cohort.groups), auc.value, (auc.low, auc.high), records)


def _without_identifiers(cohort: Cohort) -> Codebook:
    """The levels of a column that the model does not use may be names, record numbers or notes."""
    columns = cohort.codebook.columns
    named = (Column(column.name, column.role, "id") for column in columns if column.role == "patient_id")
    outcome = (column for column in columns if column.role == "outcome")
    return structs.replace(cohort.codebook, columns=(*named, *cohort.predictors, *outcome))
