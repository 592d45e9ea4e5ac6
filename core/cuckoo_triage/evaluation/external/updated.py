"""A model updated for a local cohort, with its performance before and after on cross-validated local patients."""

from datetime import date

import numpy as np
from msgspec import Struct, structs

from cuckoo_triage.arrays import Ints
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.errors import Refusal
from cuckoo_triage.evaluation.bedside import entry_of, performance_of, total_records, with_validations
from cuckoo_triage.evaluation.external.validation import Validation, scored_validation
from cuckoo_triage.evaluation.external.verdict import verdict_of
from cuckoo_triage.evaluation.run import pooled_prediction
from cuckoo_triage.evaluation.scored import Scored
from cuckoo_triage.evaluation.untested import tested_triages
from cuckoo_triage.language import Message, message
from cuckoo_triage.metrics.intervals import count_patients
from cuckoo_triage.model.file import ModelFile
from cuckoo_triage.model.model import Model
from cuckoo_triage.model.partial import Update
from cuckoo_triage.model.profile import profile_of
from cuckoo_triage.training.folds import deal_groups, subsample
from cuckoo_triage.training.steps.hiding import DRAWS, MOST_DRAWS_EACH, hidden_at_random
from cuckoo_triage.training.updating import Local, fit_update

FOLDS = 5  # and so the fewest patients in each of two classes


class Updated(Struct, frozen=True):
    file: ModelFile
    before: Scored
    after: Scored  # each patient by an update that had not seen them

    @property
    def change(self) -> Message:
        return self.file.history[-1].detail


def updated(file: ModelFile, validation: Validation) -> Updated:
    """The learner stays as it is, so the order of the risks hardly changes."""
    model, cohort, before = file.model, validation.cohort, scored_validation(validation, file.model)
    check_updatable(before)
    local, folds, urgency = _local(model, validation, before), _folds(cohort), model.outcome.urgency
    fits = [fit_update(local.among(folds != fold), urgency) for fold in range(FOLDS)]
    tested = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
    forecasts = [own.applied(local.recorded.take(rows)) for (own, _triage), rows in zip(fits, tested, strict=True)]
    update, triage = fit_update(local, urgency)
    *triages, triage = tested_triages([(fit[1], each) for fit, each in zip(fits, forecasts, strict=True)], triage)
    ladder = structs.replace(model.ladder, swings=update.slope * model.ladder.swings)
    model = structs.replace(model, updates=(*model.updates, update), triage=triage, ladder=ladder)
    prediction = pooled_prediction(list(zip(tested, triages, forecasts, strict=True)), model.policy)
    after = Scored(cohort, prediction, model, folds + 1, message("{folds}-fold cross-validation", folds=FOLDS))
    history = (
        *with_validations(file, [validation]).history,
        entry_of("updated", date.today().isoformat(), after, _change(update)),
    )
    profiles = tuple(map(profile_of, cohort.predictors, cohort.values.T))
    changes = {"performance": performance_of(after), "external": None, "history": history, "local_profiles": profiles}
    return Updated(structs.replace(file, model=model, totals=total_records(model, cohort), **changes), before, after)


def check_updatable(before: Scored) -> None:
    cohort = before.cohort
    if sum(count_patients(cohort.groups[cohort.observed == each]) >= FOLDS for each in np.unique(cohort.observed)) < 2:
        raise Refusal(message("An update needs at least {count} patients in each of two classes.", count=FOLDS))
    if verdict_of(before).finding == "does not discriminate":
        raise Refusal(message("An update cannot mend a model that does not discriminate. Train one on these patients."))


def _change(update: Update) -> Message:
    if update.slope == 1:
        return message("intercept and thresholds")
    return message("intercept, slope (×{slope}) and thresholds", slope=f"{update.slope:.2f}")


def _local(model: Model, validation: Validation, before: Scored) -> Local:
    cohort, rng = validation.cohort, np.random.default_rng(0)
    rows = np.tile(subsample(cohort.observed, DRAWS, 0), int(np.clip(DRAWS // len(cohort), 1, MOST_DRAWS_EACH)))
    unknown = hidden_at_random(cohort.values[rows], model.influence, rng)
    not_done = validation.gaps.not_done(validation.blanks)[rows] & ~unknown
    hidden = model.with_texts(cohort.texts).forecast(np.where(unknown, np.nan, cohort.values[rows]), not_done)
    return Local(before.prediction.forecast, cohort.observed, cohort.groups, hidden, rows)


def _folds(cohort: Cohort) -> Ints:
    """Unlike training, an update can do without a class, so a rare one need not be in every fold."""
    groups = np.unique(cohort.groups, return_inverse=True)[1]
    holdings = np.zeros((groups.max() + 1, len(cohort.outcome.classes)), np.int64)
    np.add.at(holdings, (groups, cohort.observed), 1)
    return deal_groups(holdings, FOLDS, 0)[groups]
