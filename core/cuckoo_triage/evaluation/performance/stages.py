"""How a run did with less known of each patient: on arrival, or with its blanks taken as merely unknown."""

import numpy as np

from cuckoo_triage.evaluation.run import Run, View
from cuckoo_triage.evaluation.scored import Scored, scored_at

LEAST_DIFFERENCE = 0.002  # in the mean size of the change in risk


def stage_results(run: Run) -> dict[View, Scored]:
    """Those that differ from the run's own result."""
    results, risks = {view: scored_at(run, view) for view in run.folds[0].views}, run.prediction.risks
    return {
        view: result
        for view, result in results.items()
        if view == "arrival" or np.abs(result.prediction.risks - risks).mean() >= LEAST_DIFFERENCE
    }
