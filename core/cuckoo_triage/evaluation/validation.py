"""External validation: a frozen model on a second cohort."""

from msgspec import Struct

from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.evaluation.scored import Scored, scored_by
from cuckoo_triage.model.model import Model


class Validation(Struct, frozen=True):
    """The second cohort, laid out as the first. It holds no prediction, so it suits every run of the first."""

    cohort: Cohort  # its `notes` say what was converted or left out, its `limitations` what weakens the test
    absent: tuple[str, ...]  # predictors that the file lacks


def scored_validation(validation: Validation, model: Model) -> Scored:
    return scored_by(model, validation.cohort)
