from functools import cache

import numpy as np
import pytest
from msgspec import structs

from cuckoo_triage.errors import Refusal
from cuckoo_triage.evaluation.experiments import Arm, Experiment, balanced_draw
from cuckoo_triage.evaluation.nested import evaluate
from cuckoo_triage.evaluation.second_cohort import second_cohort
from cuckoo_triage.evaluation.summary import summarise
from cuckoo_triage.language import message
from cuckoo_triage.model.forecast import complete
from cuckoo_triage.model.triage import Policy
from cuckoo_triage.reading.reading import read_table
from cuckoo_triage.storage.plain import to_plain
from cuckoo_triage.study.files import StudyFile, mark_saved, open_file, study_of, write_study
from cuckoo_triage.training.recipe import Recipe
from tests.bedside import PASSPHRASE, cheap_lock, read_back, upload_of  # noqa: F401
from tests.cohorts import simulated_cohort


@cache
def study():
    upload, table, cohort = read_back(simulated_cohort((60, 30)))
    recipes = [Recipe("knn", optimizer="none", folds=2), Recipe("logistic", population=5, generations=1, folds=2)]
    runs = tuple(evaluate(cohort, recipe).with_policy(Policy(rule_out=80)) for recipe in recipes)
    draw = evaluate(balanced_draw(cohort, 1, 0), recipes[0]).with_policy(Policy(rule_out=80))
    experiment = Experiment("chest_pain", (Arm(message("Plain SVM"), "draw", 1),), (draw,))
    validation = second_cohort(cohort, read_table(upload_of(simulated_cohort(seed=4), "later.csv")), table)
    return StudyFile(upload, cohort.codebook, cohort, runs, 1, (experiment,), validation)


def test_a_study_restores_the_whole_workspace(work):
    open_file(work, write_study(study(), PASSPHRASE), PASSPHRASE)
    assert (work.loaded.upload, work.loaded.codebook, len(work.loaded.table)) == (study().upload, study().codebook, 90)
    assert summarise(work.run) == summarise(study().runs[1])
    assert work.model.model.policy.rule_out == 80
    assert to_plain(study_of(work))[1] == to_plain(study())[1]
    assert not work.unsaved


def test_the_cohort_is_stored_once_however_many_runs_refer_to_it():
    assert to_plain(study())[1].count(study().cohort.values.tobytes()) == 1


def test_work_done_since_the_file_was_made_is_still_unsaved(work):
    open_file(work, write_study(study(), PASSPHRASE), PASSPHRASE)
    earlier = study_of(work)
    work.set_policy(Policy())
    mark_saved(work, earlier)
    assert work.unsaved
    mark_saved(work, study_of(work))
    assert not work.unsaved


def with_first_fold(**changes):
    run = study().runs[0]
    return {
        "runs": (structs.replace(run, folds=(structs.replace(run.folds[0], **changes), run.folds[1])),),
        "chosen": 0,
    }


@pytest.mark.parametrize(
    "damage",
    [
        lambda: {"chosen": 2},
        lambda: {"cohort": structs.replace(study().cohort, observed=study().cohort.observed + 1)},
        lambda: {"cohort": structs.replace(study().cohort, values=study().cohort.values + 0.5)},
        lambda: with_first_fold(rows=study().runs[0].folds[0].rows * 0),
        lambda: with_first_fold(forecast=complete(study().runs[0].folds[0].risks * np.nan)),
    ],
)
def test_a_study_that_disagrees_with_itself_is_refused_and_nothing_is_lost(work, damage):
    open_file(work, write_study(study(), PASSPHRASE), PASSPHRASE)
    runs = work.runs
    with pytest.raises(Refusal, match="damaged"):
        open_file(work, write_study(structs.replace(study(), **damage()), PASSPHRASE), PASSPHRASE)
    assert work.runs is runs
