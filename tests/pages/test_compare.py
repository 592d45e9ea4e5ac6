import pytest
from msgspec import structs

from cuckoo_triage.evaluation.experiments import STUDIES
from tests.scores import quick_run, show_runs


def test_the_leaderboard_gains_its_baseline_and_any_run_can_be_chosen(work, open_page):
    other = quick_run(learner="knn")
    show_runs(work, quick_run(), other)
    open_page("compare").button("add-baseline").click().run()
    assert work.jobs[-1].ended.wait(60)
    page = open_page("compare")
    board = page.table[0].value
    assert board["Run"].str.contains("baseline").sum() == 1
    assert list(board["AUC"]) == sorted(board["AUC"], reverse=True)
    page.selectbox[0].set_value(1).run()
    assert work.model.model.ensemble is other.model.ensemble


@pytest.mark.parametrize("name", STUDIES)
def test_one_click_runs_a_study_and_shows_its_tables(work, open_page, monkeypatch, name):
    study = STUDIES[name]

    def cheaply(cohort, seed):
        for trial in study.trials(cohort, seed):
            budget = {"population": 4, "generations": 1} if trial.recipe.generations else {}
            yield structs.replace(trial, recipe=structs.replace(trial.recipe, folds=2, inner_folds=2, **budget))

    monkeypatch.setitem(STUDIES, name, structs.replace(study, trials=cheaply))
    show_runs(work, quick_run())
    work.form["compare-tab"] = name
    open_page("compare").button(f"study-{name}").click().run()
    assert work.jobs[-1].ended.wait(120)
    page, runs = open_page("compare"), work.experiments[0].main_runs
    own = page.table[1].value
    assert list(own["Accuracy"]) == [f"{(run.own_labels == run.cohort.observed).mean():.1%}" for run in runs]
    assert len(page.get("plotly_chart")) >= 4
    assert {run.recipe for run in runs} <= {run.recipe for run in work.runs}
