import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from cuckoo_triage.model.bedside.entries import entries_of, read_entries
from tests.bedside import model_file


@pytest.mark.parametrize("text", ["61.5", " 61,5 ", "６１．５", "61.5 years", ">61.5", "6.15e1"])
def test_a_number_is_read_however_it_is_typed(text):
    reading = read_entries(model_file().model, {"age": text})
    assert (reading.values[0], reading.refused) == (61.5, {})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("121", "above 120"),
        ("-1", "below 0"),
        ("sixty", "not a number"),
        ("6 1", "not a number"),
        ("1e999", "not a number"),
        ("1,234", "decimals or thousands"),
        ("18 months", "unit"),
    ],
)
def test_a_value_that_cannot_be_used_is_refused_with_its_cause(text, cause):
    assert cause in str(read_entries(model_file().model, {"age": text}).refused[0])


def test_a_value_outside_the_cohort_is_kept_and_flagged():
    reading = read_entries(model_file().model, {"age": "119", "marker": "1"})
    assert (reading.values[0], list(reading.cautions)) == (119, [0])
    assert "Outside the cohort's range" in str(reading.cautions[0])


def test_a_missing_code_counts_as_unknown_as_it_does_in_a_file():
    model = model_file().model
    age = structs.replace(model.predictors[0], missing_codes=("999",))
    reading = read_entries(structs.replace(model, predictors=(age, *model.predictors[1:])), {"age": "999.0"})
    assert np.isnan(reading.values).all()
    assert (reading.refused, list(reading.cautions)) == ({}, [0])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.floats(-1e30, 1e30), st.sampled_from([0.0, 2.0, np.nan]))
def test_values_survive_the_form_exactly(number, level):
    model, patient = model_file().model, np.array([np.nan, abs(number), level, 1, number])
    np.testing.assert_array_equal(read_entries(model, entries_of(model, patient)).values, patient)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.text(max_size=8) | st.text("0123456789.,-+e<> %()", max_size=8))
def test_any_text_is_unknown_refused_or_within_the_plausible_range(text):
    age = read_entries(model_file().model, {"age": text}).values[0]
    assert np.isnan(age) or 0 <= age <= 120
