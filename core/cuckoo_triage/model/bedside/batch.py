"""A list of patients, scored by the same `predict` as the form."""

from collections.abc import Iterable

import numpy as np
from msgspec import Struct

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.cohort.gaps import Blanks
from cuckoo_triage.cohort.matching import Matched, match_predictors, patient_id_column, patient_ids
from cuckoo_triage.language import Message, message
from cuckoo_triage.metrics.levels import steps_down
from cuckoo_triage.model.bedside.advice import by_influence
from cuckoo_triage.model.difference import difference_of
from cuckoo_triage.model.file import ModelFile
from cuckoo_triage.model.model import Model
from cuckoo_triage.model.profile import Profile, checked_columns, extreme_values, profile_of
from cuckoo_triage.model.triage import Band, Prediction
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.spelling import column_named, listing
from cuckoo_triage.reading.table import Table

# A patient with no band needs someone to look, and so comes before those whose risk is known to be lower.
URGENCY = (Band.HIGH, Band.WITHHELD, Band.INTERMEDIATE, Band.LOW)
MOST_NAMED = 5
MARKED, FEWEST_COMPARED = 0.5, 20  # a standardised difference, and values
MANY_OUTSIDE = 0.2  # of a column's values, and at least three
WITHHELD = message("No band: nothing that the model uses is known. This does not mean that the risk is low.")
BEYOND = message("Far from every patient of the cohort, so a simpler, additive model has a say in the risk.")
DOUBTFUL = message("Nothing is ruled out while a value is extreme or suspect.")
PARTLY_READ = message("The model does not know some of the words, so it rules nothing out. Check their spelling.")
PROVISIONAL = message(
    "This model was saved by an earlier release. For a partly known patient its risks are approximate, and it rules "
    "nothing out. Train it again to mend that."
)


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
        bands, risks = self.prediction.bands[:, concern], self.model.outcome.risk_of(self.prediction.risks, concern)
        if urgency := self.model.outcome.urgency:  # by level, and within one by the mean level of the risks
            steps = steps_down(np.arange(len(urgency)), urgency)
            return np.lexsort(
                (
                    self.prediction.risks @ steps,
                    np.where(self.prediction.withheld, 0.5, steps[self.prediction.predicted]),
                )
            )
        return np.lexsort((-risks, (bands[:, None] == URGENCY).argmax(axis=1)))


def score_table(file: ModelFile, table: Table, blanks: Blanks = "unknown", id_column: str | None = None) -> Batch:
    """`id_column` names the patients; by default a column that looks like an ID does."""
    model = file.model
    matched = match_predictors(table, model.inputs, checked_columns(model.predictors, model.profiles))
    not_done = matched.gaps.not_done(blanks) & model.taught_blanks
    ready = model.with_texts(matched.texts)
    prediction = ready.predict(matched.values, not_done, matched.gaps.set_aside)
    id_column = patient_id_column(table, file.codebook) if id_column is None else column_named(id_column, table.names)
    return Batch(
        model,
        prediction,
        id_column,
        patient_ids(table, id_column),
        _row_notes(ready, matched, not_done, prediction),
        (*_warnings(model, matched, prediction), *_unlike(file, matched.values)),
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


def _unlike(file: ModelFile, values: Floats) -> list[Message]:
    """A short list is allowed the larger differences that chance would give it."""
    model, gaps = file.model, {}
    for index in np.flatnonzero((model.influence > 0) & ((~np.isnan(values)).sum(axis=0) >= FEWEST_COMPARED)):
        column, own = model.predictors[index], values[:, index]
        gap = difference_of(file.profiles[index], profile_of(column, own))
        if gap > MARKED + np.sqrt(max(len(column.levels), 4) / np.count_nonzero(~np.isnan(own))):
            gaps[column.title] = gap
    words = message(
        "These patients differ markedly from those that the model knows, in: {names}. Its risks may not hold for them. "
        "Validate it on past patients of this kind.",
        names=listing(sorted(gaps, key=lambda title: -gaps[title])),
    )
    return [words] if gaps else []


def _warnings(model: Model, matched: Matched, prediction: Prediction) -> tuple[Message, ...]:
    absent = tuple(column.name for column in model.needed_inputs if column.name in matched.absent)
    warnings = [absent_note(absent)] if absent else []
    warnings += shift_notes(model.predictors, model.profiles, matched.values)
    if count := sum(map(bool, matched.row_notes)):
        warnings.append(
            message("Rows with a value that could not be used (see their notes): {count}.", count=f"{count:,}")
        )
    if count := int(prediction.withheld.sum()):
        warnings.append(message("Rows with no band, because nothing is known: {count}.", count=f"{count:,}"))
    if model.provisional and (prediction.forecast.known < 1).any():
        warnings.append(PROVISIONAL)
    if model.simulated:
        warnings.append(message("This model learned from simulated data. It says nothing about a real patient."))
    return tuple(warnings)


def _row_notes(
    model: Model, matched: Matched, not_done: Flags, prediction: Prediction
) -> tuple[tuple[Message, ...], ...]:
    order = [index for index in by_influence(model) if model.influence[index] > 0]
    titles, forecast = [model.predictors[index].title for index in order], prediction.forecast
    marks = (
        (extreme_values(model.profiles, matched.values), message("Outside the cohort's range")),
        (np.isnan(matched.values) & ~not_done | model.unseen(matched.values), message("Unknown")),
        (not_done, message("Not done")),
    )
    could_be_low = (prediction.bands[:, list(model.outcome.concerns)] == Band.INTERMEDIATE).any(axis=1)
    could_be_low &= (forecast.known == 1).all(axis=1) | (not model.provisional)  # that has its own warning
    partly_read = model.ensemble.encoder.unread(matched.values, partly=True).sum(axis=1) > 0
    doubtful = forecast.doubtful & could_be_low & ~partly_read
    flags = ((forecast.withheld, WITHHELD), (forecast.beyond, BEYOND), (doubtful, DOUBTFUL), (partly_read, PARTLY_READ))
    parts = [
        *([(note,) if flag else () for flag in rows.tolist()] for rows, note in flags),
        matched.row_notes,
        *(_naming(marked[:, order], titles, what) for marked, what in marks),
    ]
    return tuple(sum(notes, ()) for notes in zip(*parts, strict=True))


def _naming(marked: Flags, titles: list[str], what: Message) -> list[tuple[Message, ...]]:
    """For each row, a note that names its first few marked predictors. Rows that would read alike share one note."""
    counts, firsts = marked.sum(axis=1), np.argsort(~marked, axis=1, kind="stable")[:, :MOST_NAMED]
    notes: dict[tuple[int, ...], tuple[Message, ...]] = {}
    keys = list(map(tuple, np.column_stack([counts, firsts]).tolist()))
    for count, *first in set(keys):
        more = [f"… (+{count - MOST_NAMED})"] if count > MOST_NAMED else []
        names = ", ".join(
            [titles[index] for index in first[:count]] + more
        )  # plain text: there can be one for each row
        notes[count, *first] = (message("{what}: {names}.", what=what, names=names),) if count else ()
    return [notes[key] for key in keys]
