from itertools import permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from cuckoo_triage.model.bedside import explain as explaining
from cuckoo_triage.model.bedside.advice import needed_for_a_band, what_if, worth_measuring
from cuckoo_triage.model.bedside.assessment import assess
from cuckoo_triage.model.bedside.explain import explain
from cuckoo_triage.model.bedside.reference import example_patient, reference_panel
from cuckoo_triage.model.profile import profile_of
from cuckoo_triage.reading.column import Column
from tests.bedside import Formula, model_file
from tests.scores import quick_run


def formula_model(risk, size):
    """Of numbers from -1 to 1 whose median is 0."""
    columns = tuple(Column(f"x{index}") for index in range(size))
    profiles = tuple(profile_of(column, np.linspace(-1, 1, 101)) for column in columns)
    changes = {"predictors": columns, "profiles": profiles, "influence": np.full(size, 1 / size)}
    return structs.replace(model_file().model, ensemble=Formula(risk), **changes)


def by_every_order(model, patient):
    orders, panel = list(permutations(range(len(patient)))), reference_panel(model)
    total = np.zeros((len(patient), len(model.outcome.classes)))
    for order in orders:
        rows = panel.copy()
        for index in order:
            before = model.predict(rows).risks.mean(axis=0)
            rows[:, index] = patient[index]
            total[index] += model.predict(rows).risks.mean(axis=0) - before
    return total / len(orders)


def test_few_findings_get_the_shapley_values_of_the_definition():
    model = model_file((90, 60, 30), "svm").model
    patient = np.array([80, np.nan, 2, 0, 1.5])
    explanation = explain(model, patient)
    assert explanation.exact
    np.testing.assert_allclose(explanation.contributions, by_every_order(model, patient), atol=1e-12)


def test_the_estimate_is_exact_for_pairwise_effects():
    model = formula_model(lambda x: 0.3 + 0.01 * x.sum(axis=1) + 0.2 * x[:, 0] * x[:, 1], 30)
    explanation = explain(model, np.ones(30))
    assert not explanation.exact
    shared = 0.1 * (1 - reference_panel(model)[:, :2].prod(axis=1).mean())
    np.testing.assert_allclose(explanation.contributions[:, 1], [0.01 + shared] * 2 + [0.01] * 28, atol=1e-12)


def test_the_estimate_is_near_the_exact_values_and_never_varies(monkeypatch):
    weights = np.random.default_rng(0).normal(size=13)
    model, patient = formula_model(lambda x: 1 / (1 + np.exp(1 - x @ weights)), 13), np.linspace(-1, 0.9, 13)
    estimate = explain(model, patient).contributions
    np.testing.assert_array_equal(estimate, explain(model, patient).contributions)
    monkeypatch.setattr(explaining, "MOST_EXACT", 13)
    np.testing.assert_allclose(estimate, explain(model, patient).contributions, atol=0.005)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([0.0, np.nan]) | st.floats(-3, 3), min_size=1, max_size=25))
def test_contributions_add_up_to_the_risk(values):
    def risk(rows):
        return np.cos(np.nan_to_num(rows, nan=0.7).cumsum(axis=1) ** 2).mean(axis=1) ** 2

    model, patient = formula_model(risk, len(values)), np.array(values)
    explanation = explain(model, patient)
    np.testing.assert_allclose(explanation.risks, model.predict(patient[None]).risks[0], atol=1e-12)


def test_neither_the_reference_nor_an_example_is_a_row_of_the_cohort():
    run = quick_run()
    for patient in (*reference_panel(run.model), *(example_patient(run.model, seed) for seed in range(50))):
        assert not np.isclose(run.cohort.values, patient, equal_nan=True).all(axis=1).any()


def test_the_panel_has_the_cohorts_spread_and_unknowns():
    run = quick_run()
    panel = reference_panel(run.model)
    np.testing.assert_allclose(np.isnan(panel).mean(axis=0), np.isnan(run.cohort.values).mean(axis=0), atol=0.05)
    np.testing.assert_allclose(np.sort(panel[:, 0]), np.percentile(run.cohort.values[:, 0], range(5, 100, 10)), atol=1)
    assert panel[:, 3].mean() == pytest.approx(run.cohort.values[:, 3].mean(), abs=0.05)


def test_the_what_if_curve_spans_the_cohort_and_passes_through_the_patient():
    run, patient = quick_run(), np.array([61.5, 2, 0, 1, 0])
    curve = what_if(run.model, patient, 0)
    assert (curve.values[0], curve.values[-1]) == (run.cohort.values[:, 0].min(), run.cohort.values[:, 0].max())
    np.testing.assert_allclose(curve.risks[curve.values == 61.5], run.model.predict(patient[None]).risks)
    assert what_if(run.model, patient, 2).values.tolist() == [0, 1, 2]


@pytest.mark.parametrize(("switch", "best"), [(1.0, 1), (0.0, 2)])
def test_what_is_worth_measuring_depends_on_the_patient(switch, best):
    model = formula_model(lambda x: 0.5 + 0.3 * np.nan_to_num(np.where(x[:, 0] > 0, x[:, 1], x[:, 2])), 3)
    assert worth_measuring(model, np.array([switch, np.nan, np.nan])).predictor == best
    assert worth_measuring(model, np.zeros(3)) is None


def test_a_value_that_changes_next_to_nothing_is_not_worth_measuring():
    model = formula_model(lambda x: 0.97 + 0.004 * np.tanh(np.nan_to_num(x[:, 1])), 2)
    assert worth_measuring(model, np.array([0.0, np.nan])) is None


def test_an_empty_form_has_no_answer_and_names_the_fewest_values_that_give_one():
    model = structs.replace(model_file().model, influence=np.array([0.1, 0.35, 0.3, 0.15, 0.1]))
    patient = np.full(5, np.nan)
    assert needed_for_a_band(model, patient) == [1, 2]
    assert assess(model, patient).answer is None
    patient[1] = 1
    assert (assess(model, patient).answer, assess(model, patient).needed) == (None, (2,))
    patient[2] = 1
    assert assess(model, patient).answer is not None
