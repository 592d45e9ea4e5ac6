import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from imblearn.utils.estimator_checks import parametrize_with_checks as with_sampler_checks
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import cuckoo_triage
from cuckoo_triage import KNNSMOTE, CuckooSearchCV, Refusal, TriageClassifier, load_model
from cuckoo_triage.cli import main
from cuckoo_triage.cohort.loading import load_cohort
from cuckoo_triage.evaluation.nested import evaluate
from cuckoo_triage.storage.model_file import write_model
from cuckoo_triage.training.recipe import Recipe
from tests.bedside import ward_file
from tests.tables import upload_of, ward

ROOT = Path(__file__).parents[3]
SMALL_SEARCH = CuckooSearchCV(
    LogisticRegression(), {"C": (0.5, 2.0)}, population=2, generations=1, cv=2, error_score="raise"
)


@parametrize_with_checks([TriageClassifier("logistic", optimizer="none", inner_folds=2), SMALL_SEARCH, KNNSMOTE()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@with_sampler_checks([KNNSMOTE(random_state=0)])
def test_imbalanced_learns_checks(estimator, check):
    check(estimator)


def test_the_classifier_repeats_a_runs_out_of_fold_risks():
    frame = ward(200)
    frame.loc[::7, "lactate"] = np.nan
    budget = {"population": 4, "generations": 1, "inner_folds": 2}
    run = evaluate(load_cohort(upload_of(frame), "died"), Recipe(folds=2, **budget))
    folds = PredefinedSplit(run.fold_numbers)
    risks = cross_val_predict(
        TriageClassifier(**budget), frame.iloc[:, :-1], frame["died"], cv=folds, method="predict_proba"
    )
    np.testing.assert_allclose(risks, run.prediction.risks, atol=1e-9)


def test_the_search_finds_the_best_of_ranges_and_choices_and_reports_true_scores():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 2))
    observed = (values[:, 0] > 0) & (values[:, 1] > 0)
    bounds = {"max_depth": (1, 6), "criterion": ["gini", "entropy"], "ccp_alpha": (0.0, 0.3)}
    search = CuckooSearchCV(DecisionTreeClassifier(random_state=0), bounds, population=6, generations=3, cv=3).fit(
        values, observed
    )
    assert type(search.best_params_["max_depth"]) is int and search.best_score_ > 0.97
    assert search.best_score_ == cross_val_score(search.best_estimator_, values, observed, cv=3).mean()
    assert len({tuple(params.items()) for params in search.cv_results_["params"]}) == len(search.cv_results_["params"])


def test_the_sampler_cleans_the_largest_class_and_expands_the_other():
    frame = ward()
    values, observed = (
        frame[["age", "sbp"]].assign(male=frame["sex"].eq("male") * 1.0).astype(float),
        frame["died"].map({0: "no", 1: "yes"}),
    )
    resampled, classes = KNNSMOTE(expansion=3, random_state=0).fit_resample(values, observed)
    assert (classes == "yes").sum() == 3 * (observed == "yes").sum() and (classes == "no").sum() < (
        observed == "no"
    ).sum()
    assert set(resampled["male"]) == {0, 1}


def test_a_loaded_model_gives_a_dataframe_what_the_command_gives_its_file(tmp_path):
    (tmp_path / "ward.ctmodel").write_bytes(write_model(ward_file()))
    patients = pd.DataFrame(
        {"AGE": [70, 450, None], "lactate": [1.234, 3, None], "sex": ["F", None, None]}, index=list("abc")
    )
    with pytest.warns(UserWarning) as said:
        results = load_model(tmp_path / "ward.ctmodel").predict(patients)
    patients.to_csv(tmp_path / "list.csv", index_label="bed")
    assert (
        main(
            [
                "predict",
                *(str(tmp_path / name) for name in ("ward.ctmodel", "list.csv")),
                "--out",
                str(tmp_path / "out.csv"),
            ]
        )
        == 0
    )
    np.testing.assert_allclose(results["p_1"], pd.read_csv(tmp_path / "out.csv")["p_1"])
    assert results.loc["c", "band"] == "withheld" and "450" in results.loc["b", "notes"]
    assert "lacks these columns" in str(said[0].message)


def test_bad_input_is_a_value_error_that_names_its_cause(tmp_path):
    assert issubclass(Refusal, ValueError) and dir(cuckoo_triage) == sorted(cuckoo_triage.__all__)
    with pytest.raises(ValueError, match="Cannot read"):
        load_model(tmp_path / "absent.ctmodel")
    with pytest.raises(ValueError, match="Choose from: svm"):
        TriageClassifier("svn").fit([[0], [1]], [0, 1])


@pytest.mark.filterwarnings("ignore:The file lacks")
def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sample_data").symlink_to(ROOT / "sample_data")
    page, names = (ROOT / "docs" / "api.md").read_text(), {}
    (command,) = re.findall(r"```sh\ncuckoo-triage (.*?)```", page, re.DOTALL)
    assert main([*command.replace("\\\n", "").split(), "--jobs", "1"]) == 0
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    assert names["triaged"]["band"].tolist() == ["high", "low"]
    assert 0.8 < names["aucs"].mean() < 0.88 and 0.75 < names["search"].best_score_ < 0.9
