"""Every table of a run, in the order of the report."""

from collections.abc import Iterable, Sequence

from cuckoo_triage.evaluation.comparators.contest import contests
from cuckoo_triage.evaluation.comparison import leaderboard
from cuckoo_triage.evaluation.experiments import Experiment
from cuckoo_triage.evaluation.performance.subgroups import usual_columns
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.evaluation.scored import Scored, scored
from cuckoo_triage.reporting.comparators.tables import added_value_table, contest_tables
from cuckoo_triage.reporting.external.transport import transport_table
from cuckoo_triage.reporting.formula.specification import specification_tables
from cuckoo_triage.reporting.sheet import Sheet
from cuckoo_triage.reporting.tables.bands import bands_table, thresholds_table
from cuckoo_triage.reporting.tables.comparison import experiment_tables, leaderboard_table
from cuckoo_triage.reporting.tables.levels import levels_table
from cuckoo_triage.reporting.tables.performance import calibration_table, overall_table, rates_table, subgroups_table
from cuckoo_triage.reporting.tables.stages import complete_case_tables, stages_tables
from cuckoo_triage.reporting.tables.training import folds_table, resampling_table, settings_table


def run_tables(run: Run, runs: Sequence[Run] = (), experiments: Iterable[Experiment] = ()) -> list[Sheet]:
    """`runs` are all those on the cohort, this one among them."""
    compared = len(runs) > 1 and len((board := leaderboard(runs, run)).standings) > 1
    return [
        *performance_tables(scored(run)),
        *specification_tables(run),
        *stages_tables(run),
        *complete_case_tables(run),
        *(table(run) for table in (folds_table, settings_table, resampling_table)),
        *([leaderboard_table(board)] if compared else []),
        *(sheet for experiment in experiments for sheet in experiment_tables(experiment)),
    ]


def performance_tables(result: Scored) -> list[Sheet]:
    """Those that suit an external cohort as well."""
    concerns = result.outcome.concerns
    return [
        *(table(result) for table in (overall_table, rates_table, calibration_table)),
        *(transport_table(result, concern) for concern in concerns if result.parts),
        *([levels_table(result)] if result.outcome.urgency else []),
        *(
            sheet
            for place, (_column, contest) in enumerate(contests(result), 1)
            if contest
            for sheet in (*contest_tables(contest, place), added_value_table(contest, place))
        ),
        *(table(result, concern) for table in (bands_table, thresholds_table) for concern in concerns),
        *(
            subgroups_table(result, column, concern, place)
            for place, column in enumerate(usual_columns(result.cohort), 1)
            for concern in concerns
        ),
    ]
