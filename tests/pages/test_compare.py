import pytest
from msgspec import structs

from cuckoo_triage.evaluation.experiments import REPLICATIONS
from tests.scores import quick_run, show_runs


def test_the_leaderboard_gains_its_baseline_and_any_run_can_be_chosen(work, open_page):
    other = quick_run(learner="knn")
    show_runs(work, quick_run(), other)
    open_page("compare").button("add-baseline").click().run()
    assert work.jobs.latest.ended.wait(60)
    page = open_page("compare")
    board = page.table[0].value
    assert board["Run"].str.contains("baseline").sum() == 1
    assert list(board["AUC"]) == sorted(board["AUC"], reverse=True)
    page.selectbox[0].set_value(1).run()
    assert work.model.model.ensemble is other.model.ensemble


@pytest.mark.parametrize("name", REPLICATIONS)
def test_one_click_runs_a_study_and_shows_its_tables(work, open_page, monkeypatch, name):
    study = REPLICATIONS[name]

    def cheaply(cohort, seed):
        for each in study.planned(cohort, seed):
            budget = {"population": 4, "generations": 1} if each.recipe.generations else {}
            quick = {"learner": "knn"} if each.recipe.learner == "forest" else {}
            yield structs.replace(each, recipe=structs.replace(each.recipe, folds=2, inner_folds=2, **budget | quick))

    monkeypatch.setitem(REPLICATIONS, name, structs.replace(study, planned=cheaply))
    show_runs(work, quick_run())
    work.screen.choices["compare-tab"] = name
    open_page("compare").button(f"study-{name}").click().run()
    assert work.jobs.latest.ended.wait(120)
    page, runs = open_page("compare"), work.experiments[0].main_runs
    own = page.table[1].value
    assert list(own["Accuracy"]) == [f"{(run.own_labels == run.cohort.observed).mean():.1%}" for run in runs]
    assert len(page.get("plotly_chart")) >= 4
    assert {run.recipe for run in runs} <= {run.recipe for run in work.runs}
