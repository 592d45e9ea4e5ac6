"""A band that the folds could not test is not given."""

from collections.abc import Sequence

import numpy as np
from msgspec import structs

from cuckoo_triage.arrays import Flags
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.metrics.levels import concern_risks
from cuckoo_triage.model.forecast import Forecast
from cuckoo_triage.model.triage import Triage


def without_untested_bands(run: Run) -> Run:
    *triages, final = tested_triages([(fold.triage, fold.forecast) for fold in run.folds], run.model.triage)
    folds = tuple(structs.replace(fold, triage=triage) for fold, triage in zip(run.folds, triages, strict=True))
    return structs.replace(run, folds=folds, model=structs.replace(run.model, triage=final))


def tested_triages(folds: Sequence[tuple[Triage, Forecast]], final: Triage) -> list[Triage]:
    """Each fold's, and last the final one, which has more cases and so may find a threshold where they could not."""
    triages = [triage for triage, _forecast in folds]
    can_rule_out = np.all([triage.rule_out > 0 for triage in triages], axis=0)
    can_rule_in = np.all([triage.rule_in < 1 for triage in triages], axis=0)
    risks = (np.where(each.doubtful[:, None], 1, concern_risks(each.risks, final.urgency)) for _triage, each in folds)
    least = np.array([own.min(axis=0) for own in risks])
    ruled_out = np.any([own[:, None] < triage.rule_out for own, triage in zip(least, triages, strict=True)], axis=0)
    final = structs.replace(_limited(final, can_rule_out & ruled_out, can_rule_in), least_tested=least.min(axis=0))
    return [*(_limited(triage, can_rule_out, can_rule_in) for triage in triages), final]


def _limited(triage: Triage, can_rule_out: Flags, can_rule_in: Flags) -> Triage:
    rule_out, rule_in = np.where(can_rule_out, triage.rule_out, 0.0), np.where(can_rule_in, triage.rule_in, 1.0)
    return structs.replace(triage, rule_out=rule_out, rule_in=rule_in)
