from cuckoo_triage.evaluation.experiments import STUDIES, plan_experiment
from cuckoo_triage.training.catalogue import budget_of
from cuckoo_triage.training.limits import check_recipe
from tests.cohorts import simulated_cohort


def test_every_trial_is_valid_and_a_studys_main_trials_share_their_folds():
    cohort = simulated_cohort()
    for name in STUDIES:
        trials = plan_experiment(name, cohort, seed=4).trials
        for trial in trials:
            check_recipe(trial.recipe)
        assert len({(trial.recipe.folds, trial.recipe.seed) for trial in trials}) == 1
        assert all(trial.cohort is cohort for trial in trials if trial.arm.part != "draw")


def test_the_optimizers_get_equal_budgets_that_are_run_in_full():
    recipes = [trial.recipe for trial in plan_experiment("chest_pain", simulated_cohort()).trials]
    (budget,) = {
        (b.population, b.generations, b.patience) for b in (budget_of(r) for r in recipes if r.optimizer != "none")
    }
    assert {recipe.optimizer for recipe in recipes} == {"none", "pso", "ga", "cuckoo"}
    assert not budget[2]


def test_the_five_draws_are_balanced_distinct_and_repeatable():
    cohort = simulated_cohort((90, 60, 30))
    draws, again = (
        [t.cohort for t in plan_experiment("chest_pain", cohort).trials if t.arm.part == "draw"] for _ in "12"
    )
    assert all(draw.class_counts.tolist() == [30, 30, 30] and len(set(draw.rows)) == 90 for draw in draws)
    assert len({draw.fingerprint for draw in draws} - {cohort.fingerprint}) == 5
    assert [draw.fingerprint for draw in draws] == [draw.fingerprint for draw in again]
