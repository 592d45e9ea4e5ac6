"""What a search maximises."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.cohort.cohort import Outcome
from cuckoo_triage.language import Message, message
from cuckoo_triage.model.triage import Policy, labels


def aucs(is_event: Flags, scores: Floats) -> Floats:
    """The Mann-Whitney AUC along the last axis, a tie counting half; NaN without both kinds of patient."""
    size, events = scores.shape[-1], is_event.sum(axis=-1)
    if not size:
        return np.full(scores.shape[:-1], np.nan)
    order, ranked = scores.argsort(axis=-1), np.sort(scores, axis=-1)
    order += np.arange(0, is_event.size, size).reshape(*is_event.shape[:-1], 1)
    rank_sums = (_midranks(ranked) * is_event.ravel()[order]).sum(axis=-1)
    pairs = events * (size - events)
    return (rank_sums - events * (events - 1) / 2) / np.where(pairs, pairs, np.nan)


def _midranks(ranked: Floats) -> np.ndarray:
    """From 0, along the last axis of sorted scores."""
    places, rises = np.arange(ranked.shape[-1]), ranked[..., 1:] != ranked[..., :-1]
    if rises.all():
        return places
    edge = np.ones((*ranked.shape[:-1], 1), bool)
    first = np.maximum.accumulate(np.where(np.concatenate([edge, rises], axis=-1), places, 0), axis=-1)
    ends = np.where(np.concatenate([rises, edge], axis=-1), places, len(places))
    return (first + np.minimum.accumulate(ends[..., ::-1], axis=-1)[..., ::-1]) / 2


def macro_aucs(observed: Ints, scores: Floats) -> Floats:
    """One against the rest, averaged over the classes that are present. `scores` ends in rows x classes."""
    if scores.shape[-1] == 2:
        return aucs(observed == 1, scores[..., 1])
    present = np.flatnonzero(np.bincount(observed))
    return aucs(observed == present[:, None], scores.swapaxes(-1, -2)[..., present, :]).mean(axis=-1)


def auc(is_event: Flags, scores: Floats) -> float:
    return float(aucs(is_event, scores))


def macro_auc(observed: Ints, risks: Floats) -> float:
    return float(macro_aucs(observed, risks))


# For each inner fold: its outcomes, and its scores as candidates x rows x classes.
HeldOut = list[tuple[Ints, Floats]]


@dataclass(frozen=True)
class Fitness:
    title: Message
    about: Message
    # Also takes the outcome and the cohort's prevalence, which a subsample does not have. One value a candidate.
    measure: Callable[[HeldOut, Outcome, Floats], Floats]


def _mean_auc(held_out: HeldOut, outcome: Outcome, prevalence: Floats) -> Floats:
    return np.nanmean([macro_aucs(observed, scores) for observed, scores in held_out], axis=0)


def _confusions(held_out: HeldOut, prevalence: Floats, policy: Policy) -> Floats:
    """Candidates x observed x predicted, as shares of the cohort, decided from calibrated risks as a Model does."""
    from cuckoo_triage.training.steps.calibrating import calibrate

    observed = np.concatenate([outcomes for outcomes, _scores in held_out])
    classes = len(prevalence)
    enrichment = np.bincount(observed, minlength=classes) / prevalence
    confusions = []
    for scores in np.concatenate([scores for _outcomes, scores in held_out], axis=1):
        predicted = labels(calibrate(scores, observed).risks(scores) / enrichment, prevalence, policy)
        confusions.append(np.bincount(observed * classes + predicted, minlength=classes**2).reshape(classes, classes))
    return np.array(confusions) / enrichment[:, None]


def _accuracy(held_out: HeldOut, outcome: Outcome, prevalence: Floats) -> Floats:
    return _confusions(held_out, prevalence, Policy(decision="probable")).trace(axis1=1, axis2=2)


def _balanced_accuracy(held_out: HeldOut, outcome: Outcome, prevalence: Floats) -> Floats:
    return (_confusions(held_out, prevalence, Policy()).diagonal(axis1=1, axis2=2) / prevalence).mean(axis=1)


def _f1(held_out: HeldOut, outcome: Outcome, prevalence: Floats) -> Floats:
    confusions = _confusions(held_out, prevalence, Policy())
    each = 2 * confusions.diagonal(axis1=1, axis2=2) / (prevalence + confusions.sum(axis=1))
    return each[:, list(outcome.concerns)].mean(axis=1)


FITNESSES = {
    "auc": Fitness(message("AUC"), message("How well the risks rank patients, whatever the threshold."), _mean_auc),
    "balanced-accuracy": Fitness(
        message("Balanced accuracy"),
        message("The share classified correctly, averaged over classes."),
        _balanced_accuracy,
    ),
    "f1": Fitness(message("F1"), message("The harmonic mean of sensitivity and positive predictive value."), _f1),
    "accuracy": Fitness(
        message("Accuracy"),
        message("The share of patients whose most probable class is right. It favours the largest class."),
        _accuracy,
    ),
}
