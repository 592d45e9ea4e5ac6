"""A band that the folds could not test is not given."""

import numpy as np
from msgspec import structs

from cuckoo_triage.arrays import Flags
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.model.triage import Triage


def without_untested_bands(run: Run) -> Run:
    """The final model has more cases than any fold's, so it may find a threshold where they had too few for one."""
    folds = run.folds
    can_rule_out = np.all([fold.triage.rule_out > 0 for fold in folds], axis=0)
    can_rule_in = np.all([fold.triage.rule_in < 1 for fold in folds], axis=0)
    least = np.array(
        [
            np.where(fold.forecast.doubtful[:, None], 1, run.model.concern_risks(fold.risks)).min(axis=0)
            for fold in folds
        ]
    )
    ruled_out = np.any([own[:, None] < fold.triage.rule_out for own, fold in zip(least, folds, strict=True)], axis=0)
    final = _limited(run.model.triage, can_rule_out & ruled_out, can_rule_in)
    return structs.replace(
        run,
        folds=tuple(structs.replace(fold, triage=_limited(fold.triage, can_rule_out, can_rule_in)) for fold in folds),
        model=structs.replace(run.model, triage=structs.replace(final, least_tested=least.min(axis=0))),
    )


def _limited(triage: Triage, can_rule_out: Flags, can_rule_in: Flags) -> Triage:
    rule_out, rule_in = np.where(can_rule_out, triage.rule_out, 0.0), np.where(can_rule_in, triage.rule_in, 1.0)
    return structs.replace(triage, rule_out=rule_out, rule_in=rule_in)
