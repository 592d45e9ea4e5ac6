"""A prediction as the columns of a file. Their names and words are the same in every language, for scripts."""

import numpy as np

from cuckoo_triage.cohort.cohort import Outcome
from cuckoo_triage.model.triage import Prediction

Columns = dict[str, np.ndarray]
# Indexed by `Band`, whose WITHHELD is -1.
RISK_BANDS = np.array(["low", "intermediate", "high", "withheld"])
DIAGNOSIS_BANDS = np.array(["unlikely", "not ruled out", "likely", "withheld"])


def risk_columns(outcome: Outcome, prediction: Prediction) -> Columns:
    return {f"p_{name}": prediction.risks[:, index] for index, name in enumerate(outcome.classes)}


def band_columns(outcome: Outcome, prediction: Prediction) -> Columns:
    words = DIAGNOSIS_BANDS if outcome.kind == "unordered" else RISK_BANDS
    return {f"band{suffix}": words[prediction.bands[:, concern]] for concern, suffix in _suffixes(outcome).items()}


def limit_columns(outcome: Outcome, prediction: Prediction) -> Columns:
    """The limits that each row's band was judged by."""
    return {
        f"{name}{suffix}": limits[:, concern]
        for concern, suffix in _suffixes(outcome).items()
        for name, limits in (("low_below", prediction.lower), ("high_above", prediction.upper))
    }


def urgency_columns(outcome: Outcome, prediction: Prediction) -> Columns:
    """Of ordered levels, the risk that each band is for: that level or a more urgent one."""
    return {f"at_least_{outcome.classes[c]}": outcome.risk_of(prediction.risks, c) for c in outcome.urgency[:-1]}


def name_columns(outcome: Outcome, rows: int) -> Columns:
    """What each coded class stands for."""
    pairs = zip(outcome.classes, outcome.names, strict=True)
    return {f"name_{code}": np.full(rows, name, object) for code, name in pairs if name != code}


def _suffixes(outcome: Outcome) -> dict[int, str]:
    return {c: "" if outcome.kind == "two classes" else f"_{outcome.classes[c]}" for c in outcome.concerns}
