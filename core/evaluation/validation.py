"""External validation: a frozen model on a second cohort."""

from msgspec import Struct

from core.cohort.cohort import Cohort


class Validation(Struct, frozen=True):
    """The second cohort, laid out as the first. It holds no prediction, so it suits every run of the first."""

    cohort: Cohort  # its `notes` say what was converted, left out or not found
    absent: tuple[str, ...]  # predictors that the file lacks
