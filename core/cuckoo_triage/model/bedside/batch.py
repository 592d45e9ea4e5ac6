"""A list of patients, scored by the same `predict` as the form."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.cohort.matching import Matched, match_predictors, patient_id_column, patient_ids
from cuckoo_triage.language import Message, message
from cuckoo_triage.model.bedside.entries import unlike_cohort
from cuckoo_triage.model.file import ModelFile
from cuckoo_triage.model.model import Model, Prediction
from cuckoo_triage.model.profile import Profile
from cuckoo_triage.model.triage import Band
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.spelling import first_few, listing
from cuckoo_triage.reading.table import Table

# A patient with no band needs someone to look, and so comes before those whose risk is known to be lower.
URGENCY = (Band.HIGH, Band.WITHHELD, Band.INTERMEDIATE, Band.LOW)
MOST_NAMED = 5
MANY_OUTSIDE = 0.2  # of a column's values, and at least three
WITHHELD = message("No band: too much of what matters is unknown. This does not mean that the risk is low.")


class Batch(Struct, frozen=True):
    """In the file's order."""

    model: Model
    prediction: Prediction
    id_column: str | None
    ids: tuple[str, ...] | None
    row_notes: tuple[tuple[Message, ...], ...]
    warnings: tuple[Message, ...]  # about the file as a whole
    reading_notes: tuple[Message, ...]

    @property
    def notes(self) -> tuple[Message, ...]:
        return (*self.warnings, *self.reading_notes)

    def by_urgency(self, concern: int) -> Ints:
        bands, risks = self.prediction.bands[:, concern], self.prediction.risks[:, concern]
        return np.lexsort((-risks, (bands[:, None] == URGENCY).argmax(axis=1)))


def score_table(file: ModelFile, table: Table) -> Batch:
    model = file.model
    matched = match_predictors(table, model.predictors)
    prediction = model.predict(matched.values)
    return Batch(
        model,
        prediction,
        patient_id_column(table, file.codebook),
        patient_ids(table, file.codebook),
        _row_notes(model, matched, prediction),
        _warnings(model, matched, prediction),
        matched.notes,
    )


def absent_note(absent: tuple[str, ...]) -> Message:
    return message(
        "The file lacks these columns, which count as unknown for everyone: {names}.", names=listing(absent, 30)
    )


def shift_notes(predictors: tuple[Column, ...], profiles: Iterable[Profile], values: Floats) -> list[Message]:
    """One patient beyond the cohort's range is an unusual patient. A column of them is usually a mistake."""
    shifted = []
    for column, profile, own in zip(predictors, profiles, values.T, strict=True):
        if profile.percentiles:
            outside = np.count_nonzero((own < profile.percentiles[0]) | (own > profile.percentiles[-1]))
            if outside >= max(3, MANY_OUTSIDE * np.count_nonzero(~np.isnan(own))):
                shifted.append(f"{column.name} (n = {outside:,})")
    words = message(
        "Many values lie outside the range that the model learned from: {counts}. If they are in another unit, or "
        "are a code for “not measured” such as 0, the risks are wrong: correct the file.",
        counts=listing(shifted, 12),
    )
    return [words] if shifted else []


def _warnings(model: Model, matched: Matched, prediction: Prediction) -> tuple[Message, ...]:
    warnings = [absent_note(matched.absent)] if matched.absent else []
    warnings += shift_notes(model.predictors, model.profiles, matched.values)
    if count := sum(map(bool, matched.row_notes)):
        warnings.append(
            message("Rows with a value that could not be used (see their notes): {count}.", count=f"{count:,}")
        )
    if count := int(prediction.withheld.sum()):
        warnings.append(message("Rows with no band, because too much is unknown: {count}.", count=f"{count:,}"))
    if model.simulated:
        warnings.append(message("This model learned from simulated data. It says nothing about a real patient."))
    return tuple(warnings)


def _row_notes(model: Model, matched: Matched, prediction: Prediction) -> tuple[tuple[Message, ...], ...]:
    order = np.argsort(-model.influence, kind="stable")
    titles = np.array([column.title for column in model.predictors], object)[order]
    unlike = _naming(unlike_cohort(model, matched.values)[:, order], titles, message("Outside the cohort's range"))
    unknown = _naming(np.isnan(matched.values)[:, order], titles, message("Unknown"))
    withheld = ((WITHHELD,) if flag else () for flag in prediction.withheld.tolist())
    return tuple(a + b + c + d for a, b, c, d in zip(withheld, matched.row_notes, unlike, unknown, strict=True))


def _naming(marked: np.ndarray, titles: np.ndarray, what: Message) -> list[tuple[Message, ...]]:
    """For each row, a note that names its marked predictors. Rows with one pattern share one note."""
    notes: dict[bytes, tuple[Message, ...]] = {}
    patterns = [row.tobytes() for row in np.packbits(marked, axis=1)]
    for row, pattern in enumerate(patterns):
        if pattern not in notes:
            names = ", ".join(first_few(titles[marked[row]], MOST_NAMED))  # plain text: there can be one for each row
            notes[pattern] = (message("{what}: {names}.", what=what, names=names),) if any(pattern) else ()
    return [notes[pattern] for pattern in patterns]
