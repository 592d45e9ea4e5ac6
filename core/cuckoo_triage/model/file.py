"""A model with all that the bedside needs, and no cohort."""

from msgspec import Struct

from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.language import Message
from cuckoo_triage.model.model import Model


class BandRecord(Struct, frozen=True):
    """Who fell into one band when the model was tested."""

    concern: int  # an index into `outcome.classes`
    band: int
    patients: int
    events: int
    limits: tuple[float, float]  # the final model's lower and upper one, when they were counted


class Performance(Struct, frozen=True):
    """How the model did on patients that it had never seen, at the thresholds that it carries."""

    patients: int  # distinct ones; the bands count rows
    auc: float
    auc_interval: tuple[float, float]
    bands: tuple[BandRecord, ...]

    def of_band(self, concern: int, band: int) -> BandRecord | None:
        return next((record for record in self.bands if (record.concern, record.band) == (concern, band)), None)


class ModelFile(Struct, frozen=True):
    model: Model
    codebook: Codebook  # the inputs, the predictors, the outcome, and the name alone of the patient ID column
    performance: Performance  # cross-validated
    method: tuple[Message, ...]  # the learner, the resampling and the optimizer, in words
    credit: str = ""
    external: Performance | None = None  # on a second cohort, if one was tried
