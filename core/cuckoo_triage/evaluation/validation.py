"""External validation: a frozen model on a second cohort."""

from msgspec import Struct

from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.cohort.gaps import Blanks, Gaps
from cuckoo_triage.evaluation.scored import Scored
from cuckoo_triage.model.model import Model


class Validation(Struct, frozen=True):
    """The second cohort, laid out as the first. It holds no prediction, so it suits every run of the first."""

    cohort: Cohort  # its `notes` say what was converted or left out, its `limitations` what weakens the test
    absent: tuple[str, ...]  # inputs that the file lacks
    gaps: Gaps
    blanks: Blanks = "unknown"


def scored_validation(validation: Validation, model: Model) -> Scored:
    cohort, gaps = validation.cohort, validation.gaps
    return Scored(
        cohort,
        model.with_texts(cohort.texts).predict(cohort.values, gaps.not_done(validation.blanks), gaps.set_aside),
        model,
    )
