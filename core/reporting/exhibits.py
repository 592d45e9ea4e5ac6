"""Every chart of a run, in the order of the report."""

from collections.abc import Iterable, Sequence

from core.evaluation.comparison import leaderboard
from core.evaluation.experiments import Experiment
from core.evaluation.run import Run
from core.evaluation.scored import Scored, scored
from core.evaluation.subgroups import usual_columns
from core.reporting.comparison_charts import comparison_exhibits, leading_entries
from core.reporting.curve_charts import precision_chart, roc_chart
from core.reporting.exhibit import Exhibit
from core.reporting.experiment_charts import experiment_exhibits
from core.reporting.fold_charts import confusion_chart, fold_accuracy_chart, resampling_chart
from core.reporting.predictor_charts import importance_chart, selection_exhibits, subgroups_chart
from core.reporting.risk_charts import bands_chart, calibration_chart, decision_chart, distribution_chart
from core.reporting.search_charts import search_exhibits


def exhibits(run: Run, runs: Sequence[Run] = (), experiments: Iterable[Experiment] = ()) -> list[Exhibit]:
    """`runs` are all those on the cohort, this one among them."""
    result = scored(run)
    compared = len(runs) > 1 and len((board := leaderboard(runs, run)).standings) > 1
    return [
        *performance_exhibits(result),
        importance_chart(run),
        *selection_exhibits(run),
        fold_accuracy_chart(result),
        resampling_chart(run),
        *search_exhibits(run),
        *(comparison_exhibits(leading_entries(board)) if compared else []),
        *(exhibit for experiment in experiments for exhibit in experiment_exhibits(experiment)),
    ]


def performance_exhibits(result: Scored) -> list[Exhibit]:
    """Those that suit an external cohort as well."""
    concerns = result.outcome.concerns
    return [
        *(chart(result) for chart in (roc_chart, precision_chart, confusion_chart, calibration_chart, decision_chart)),
        *(chart(result, concern) for chart in (distribution_chart, bands_chart) for concern in concerns),
        *(
            subgroups_chart(result, column, concern, place)
            for place, column in enumerate(usual_columns(result.cohort), 1)
            for concern in concerns
        ),
    ]
