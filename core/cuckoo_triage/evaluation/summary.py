"""A run as the command line writes it: summary.json."""

from typing import Any

import msgspec
from msgspec import structs

from cuckoo_triage.evaluation.comparators.contest import Contest, Paired, contests
from cuckoo_triage.evaluation.performance.bands import achievement
from cuckoo_triage.evaluation.performance.classification import RATES, ClassRates, classification, fold_scores
from cuckoo_triage.evaluation.performance.discrimination import auc_estimate
from cuckoo_triage.evaluation.performance.levels import TriageRates, triage_rates
from cuckoo_triage.evaluation.performance.methods import interval_methods
from cuckoo_triage.evaluation.performance.reliability import brier_score, reliability
from cuckoo_triage.evaluation.performance.stages import stage_results
from cuckoo_triage.evaluation.predictions import view_key
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.evaluation.scored import Scored, scored
from cuckoo_triage.metrics.curves import average_precision
from cuckoo_triage.metrics.intervals import Estimate
from cuckoo_triage.reading.column import Column
from cuckoo_triage.training.history import Training


def summarise(run: Run) -> dict[str, Any]:
    """Plain JSON values, with null for a figure that is not defined."""
    result, outcome = scored(run), run.cohort.outcome
    summary = {
        "outcome": outcome.name,
        "event": None if outcome.event is None else outcome.classes[outcome.event],
        "classes": outcome.classes,
        "simulated": run.cohort.simulated,
        "rows": len(run.cohort),
        "predictors": [column.name for column in run.cohort.predictors],
        **_performance(result),
        "candidates": run.candidates,
        "fits": run.fits,
        "seconds": run.seconds,
        "recipe": run.recipe,
        "seed": run.recipe.seed,
        "policy": run.model.policy,
        "final_model": _training(run, run.training),
        "folds": _folds(run, result),
        "notes": [str(note) for note in (*run.cohort.notes, *run.notes)],
        "limitations": [str(limitation) for limitation in run.cohort.limitations],
        "versions": run.versions,
        "stages": {view_key(view): _performance(each) for view, each in stage_results(run).items()},
        "urgency": [outcome.classes[level] for level in outcome.urgency] or None,
        "triage": _triage(triage_rates(result)) if outcome.urgency else None,
        "comparators": [_comparator(result, column, contest) for column, contest in contests(result)],
    }
    # msgspec writes NaN as null.
    return msgspec.json.decode(msgspec.json.encode(summary, enc_hook=lambda numpy_value: numpy_value.tolist()))


def _performance(result: Scored) -> dict[str, Any]:
    labelled, concerns = classification(result), result.outcome.concerns
    matrix = labelled.confusion
    return {
        **_estimate("auc", auc_estimate(result)),
        **_estimate("accuracy", labelled.accuracy),
        "chance_accuracy": matrix.chance_accuracy,
        "balanced_accuracy": matrix.balanced_accuracy,
        "chance_balanced_accuracy": matrix.chance_balanced_accuracy,
        **{figure: matrix.overall(figure, concerns) for figure in (*RATES, "f")},
        "brier": brier_score(result),
        "confusion_matrix": matrix.counts,
        "by_class": {result.outcome.classes[c]: _of_class(result, c, labelled.rates[c]) for c in concerns},
        "interval_methods": interval_methods(result),
    }


def _triage(rates: TriageRates) -> dict[str, Any]:
    return {key: value for name, each in structs.asdict(rates).items() for key, value in _estimate(name, each).items()}


def _comparator(result: Scored, column: Column, contest: Contest | None) -> dict[str, Any]:
    if contest is None:
        return {"name": column.name, "auc": None, "difference": None, "difference_interval": None}
    by_class = {
        result.outcome.classes[concern]: {
            **_paired(each.auc),
            "specificity": each.specificity,
            **_estimate("sensitivity", each.sensitivities[1]),
            **_estimate("model_sensitivity", each.sensitivities[0]),
            **_estimate("added_coefficient", each.added),
            "added_p": each.p_value,
        }
        for concern, each in contest.concerns.items()
    }
    return {
        "name": column.name,
        **_paired(contest.auc),
        "rows": len(contest.both.cohort),
        "direction": contest.rating.direction,
        "model_adds": contest.adds,
        **_estimate("combined_auc", contest.together.model),
        **_estimate("combined_difference", contest.together.difference),
        "by_class": by_class,
        **dict(zip(("model_triage", "triage"), map(_triage, contest.rates or ()), strict=False)),
    }


def _paired(auc: Paired) -> dict[str, Any]:
    difference = _estimate("difference", auc.difference)
    return (
        {"auc": auc.comparator.value}
        | difference
        | _estimate("auc", auc.comparator)
        | _estimate("model_auc", auc.model)
    )


def _of_class(result: Scored, concern: int, rates: ClassRates) -> dict[str, Any]:
    reliable, achieved = reliability(result, concern), achievement(result, concern)
    lower, upper = result.model.triage.thresholds(result.model.policy)
    estimates = {
        "auc": auc_estimate(result, concern),
        **{rate: getattr(rates, rate) for rate in (*RATES, "miss_rate")},
        "calibration_slope": reliable.slope,
        "calibration_intercept": reliable.intercept,
        "rule_out_sensitivity": achieved.rule_out_sensitivity,
        "rule_in_specificity": achieved.rule_in_specificity,
    }
    return {
        "prevalence": reliable.prevalence,
        "mean_risk": reliable.mean_risk,
        **{key: value for name, estimate in estimates.items() for key, value in _estimate(name, estimate).items()},
        "f": rates.f,
        "brier": reliable.brier,
        "average_precision": average_precision(*result.against_rest(concern)),
        "rule_out_threshold": lower[concern],
        "rule_in_threshold": upper[concern],
        "bands": {band.name.lower(): count for band, count in achieved.counts.items()},
    }


def _folds(run: Run, result: Scored) -> list[dict[str, Any]]:
    return [
        {
            "fold": fold.number,
            "rows": len(fold.rows),
            "auc": score.auc,
            "accuracy": score.confusion.accuracy,
            "balanced_accuracy": score.confusion.balanced_accuracy,
            **_training(run, fold.training),
        }
        for fold, score in zip(run.folds, fold_scores(result), strict=True)
    ]


def _training(run: Run, training: Training) -> dict[str, Any]:
    selection = training.selection
    return {
        "settings": {learner: search.chosen for learner, search in training.searches.items()},
        "blend_shares": training.shares or None,
        "resampling": training.resampled,
        "selected": [run.cohort.predictors[index].name for index in selection.kept] if selection else None,
        "seconds": training.seconds,
    }


def _estimate(name: str, estimate: Estimate) -> dict[str, Any]:
    return {name: estimate.value, f"{name}_interval": [estimate.low, estimate.high] if estimate.defined else None}
