import numpy as np
import pytest
from sklearn import metrics

from cuckoo_triage.evaluation.performance.classification import classification
from tests.scores import calibrated, scored_of


def test_the_copd_studys_first_column():
    counts = [100, 85, 341, 1454]
    found = classification(scored_of(np.repeat([1, 1, 0, 0], counts), np.repeat([0.9, 0.1, 0.9, 0.1], counts)))
    rates = found.rates[1]
    figures = (found.accuracy, rates.sensitivity, rates.specificity, rates.ppv, rates.miss_rate)
    assert [round(100 * figure.value, 2) for figure in figures] == [78.48, 54.05, 81.00, 22.68, 45.95]
    assert rates.npv.value == 1454 / 1539
    assert rates.miss_rate.low < rates.miss_rate.value < rates.miss_rate.high
    assert found.confusion.chance_accuracy == 1795 / 1980


def test_several_classes_agree_with_scikit_learn():
    observed, risks = calibrated(500, classes=4)
    found, predicted = classification(scored_of(observed, risks)), risks.argmax(axis=1)
    assert (found.confusion.counts == metrics.confusion_matrix(observed, predicted)).all()
    assert found.confusion.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(observed, predicted))
    assert found.confusion.overall("f", (0, 1, 2, 3)) == pytest.approx(
        metrics.f1_score(observed, predicted, average="macro")
    )
    for concern, ((tn, fp), (fn, tp)) in enumerate(metrics.multilabel_confusion_matrix(observed, predicted)):
        expected = {
            "sensitivity": tp / (tp + fn),
            "specificity": tn / (tn + fp),
            "ppv": tp / (tp + fp),
            "npv": tn / (tn + fn),
        }
        for rate, value in expected.items():
            assert getattr(found.rates[concern], rate).value == getattr(found.confusion, rate)[concern] == value


def test_a_class_that_is_never_predicted_has_no_ppv():
    rates = classification(scored_of([0, 0, 1], [0.1, 0.2, 0.3])).rates[1]
    assert not rates.ppv.defined
    assert (rates.sensitivity.value, rates.f) == (0, 0)
