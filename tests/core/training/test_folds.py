import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import StratifiedKFold

from cuckoo_triage.errors import Refusal
from cuckoo_triage.training.folds import assign_folds, subsample
from tests.cohorts import cohort_of, simulated_cohort

COUNTS = st.lists(st.integers(6, 60), min_size=2, max_size=4)
seeded = settings(max_examples=40, derandomize=True, deadline=None)


@seeded
@given(COUNTS, st.integers(2, 6), st.integers(0, 2**32 - 1))
def test_folds_are_scikit_learns(counts, wanted, seed):
    cohort = simulated_cohort(counts, seed)
    folds = assign_folds(cohort, wanted, seed)
    theirs = StratifiedKFold(wanted, shuffle=True, random_state=seed).split(cohort.values, cohort.observed)
    assert [np.flatnonzero(folds == fold).tolist() for fold in range(wanted)] == [rows.tolist() for _, rows in theirs]


@seeded
@given(COUNTS, st.integers(0, 999))
def test_a_patient_is_on_one_side_and_every_fold_has_every_class(counts, seed):
    rng = np.random.default_rng(seed)
    observed = np.repeat(np.arange(len(counts)), counts)
    groups = rng.integers(len(observed), size=len(observed)) * 7
    folds = assign_folds(cohort_of(observed[:, None], observed, groups=groups), 5, seed)
    assert all(len(set(folds[groups == group])) == 1 for group in groups)
    assert all(len(set(observed[folds == fold])) == len(counts) for fold in set(folds))


def test_grouped_folds_stay_balanced():
    observed = np.repeat([0, 1], [900, 100])
    folds = assign_folds(cohort_of(observed[:, None], observed, groups=np.arange(1000) // 2), 5, 0)
    assert np.bincount(folds).tolist() == [200] * 5
    assert np.bincount(folds[observed == 1]).tolist() == [20] * 5


def test_one_copy_moves_no_other_row():
    observed, groups = np.repeat([0, 1], [150, 50]), np.arange(200)
    apart = assign_folds(cohort_of(observed[:, None], observed), 5, 0)
    copy = np.flatnonzero(apart != apart[0])[0]
    groups[copy], apart[copy] = 0, apart[0]
    assert np.array_equal(assign_folds(cohort_of(observed[:, None], observed, groups=groups), 5, 0), apart)


def test_a_small_class_lowers_the_folds_and_a_tiny_one_is_named():
    assert assign_folds(simulated_cohort((50, 4)), 5, 0).max() == 3
    with pytest.raises(Refusal, match="“1” has too few patients"):
        assign_folds(simulated_cohort((50, 1)), 5, 0)


def test_a_subsample_keeps_the_rare_classes():
    observed = np.repeat([0, 1, 2], [90_000, 9_950, 50])
    assert np.bincount(observed[subsample(observed, 2000, 0)]).tolist() == [1617, 333, 50]
