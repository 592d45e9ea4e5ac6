"""Writing a model file, and opening one that nobody vouches for."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct, structs

from cuckoo_triage.cohort.cohort import Outcome
from cuckoo_triage.errors import require
from cuckoo_triage.model.bedside.reference import reference_panel
from cuckoo_triage.model.file import ModelFile, Performance
from cuckoo_triage.model.model import Model
from cuckoo_triage.model.profile import PERCENTILES, Profile
from cuckoo_triage.model.triage import Band, Triage
from cuckoo_triage.reading.column import Column
from cuckoo_triage.storage.archive import pack, unpack

EXTENSION = "ctmodel"
TOLERANCE = 1e-6


def write_model(file: ModelFile, passphrase: str | None = None) -> bytes:
    """The passphrase is needed, and used, only when the model holds patients' rows."""
    return pack("model", file, file.model.ensemble.holds_rows, passphrase)


def read_model(content: bytes, passphrase: str | None = None) -> ModelFile:
    return unpack(content, "model", ModelFile, _check_file, passphrase)


def check_shares(shares: np.ndarray, shape: tuple[int, ...], what: str) -> None:
    """Numbers from 0 to 1, of this shape, that add up to 1 along the last axis."""
    require(shares.shape == shape and ((shares >= 0) & (shares <= 1 + TOLERANCE)).all(), what)
    require((np.abs(shares.sum(axis=-1) - 1) < TOLERANCE).all(), what)


def check_model(model: Model) -> None:
    predictors, classes = len(model.predictors), len(model.outcome.classes)
    check_outcome(model.outcome)
    check_columns(model.predictors)
    check_triage(model.triage, classes)
    check_shares(model.influence, (predictors,), "influence")
    for column, profile in zip(model.predictors, model.profiles, strict=True):
        _check_profile(column, profile)
    require(_is_finite(model.ensemble), "numbers")
    model.ensemble.check(predictors, classes)
    trial = reference_panel(model)
    with np.errstate(all="ignore"):
        check_shares(model.ensemble.risks(trial), (len(trial), classes), "risks")


def check_outcome(outcome: Outcome) -> None:
    require(2 <= len(outcome.classes) == len(set(outcome.classes)) == len(outcome.names), "classes")
    require(outcome.event in ((0, 1) if len(outcome.classes) == 2 else (None,)), "event")


def check_columns(columns: Sequence[Column]) -> None:
    require(len({column.name for column in columns}) == len(columns), "column names")
    for column in columns:
        require(column.kind in ("number", "category"), "column kind")
        require(len(set(column.levels)) == len(column.levels), "levels")


def check_triage(triage: Triage, classes: int) -> None:
    check_shares(triage.prevalence, (classes,), "prevalence")
    require(triage.prevalence.all(), "prevalence")
    for thresholds in (triage.rule_out, triage.rule_in):
        require(thresholds.shape == (classes, 101) and ((thresholds >= 0) & (thresholds <= 1)).all(), "thresholds")


def _is_finite(part: object) -> bool:
    if isinstance(part, Struct):
        return _is_finite(structs.astuple(part))
    if isinstance(part, tuple):
        return all(map(_is_finite, part))
    return not isinstance(part, float | np.ndarray) or bool(np.isfinite(part).all())


def _check_profile(column: Column, profile: Profile) -> None:
    require(0 <= profile.missing <= 1, "missing share")
    if profile.typical is None:
        require(not profile.percentiles and not any(profile.shares), "profile")
    elif column.kind == "category":
        check_shares(np.array(profile.shares), (len(column.levels),), "level shares")
        require(profile.typical in range(len(column.levels)) and not profile.percentiles, "commonest level")
    else:
        require(len(profile.percentiles) == len(PERCENTILES), "percentiles")
        require(np.isfinite(profile.percentiles).all() and (np.diff(profile.percentiles) >= 0).all(), "percentiles")
        require(profile.typical in profile.percentiles, "median")


def _check_performance(performance: Performance, outcome: Outcome) -> None:
    require(performance.patients > 0, "number of patients")
    require(not any(auc < 0 or auc > 1 for auc in (performance.auc, *performance.auc_interval)), "AUC")  # NaN may be
    for record in performance.bands:
        require(record.concern in outcome.concerns and record.band in tuple(Band), "band")
        require(0 <= record.events <= record.patients, "band counts")


def _check_file(file: ModelFile) -> None:
    check_model(file.model)
    for performance in filter(None, (file.performance, file.external)):
        _check_performance(performance, file.model.outcome)
