"""Cuckoo Triage. These names are its public API, and nothing else in the package is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cuckoo_triage.errors import Refusal
    from cuckoo_triage.estimators.classifier import TriageClassifier
    from cuckoo_triage.estimators.sampler import KNNSMOTE
    from cuckoo_triage.estimators.saved import load_model
    from cuckoo_triage.estimators.search import CuckooSearchCV

__all__ = ["KNNSMOTE", "CuckooSearchCV", "Refusal", "TriageClassifier", "load_model"]
_HOMES = {
    "CuckooSearchCV": "estimators.search",
    "KNNSMOTE": "estimators.sampler",
    "Refusal": "errors",
    "TriageClassifier": "estimators.classifier",
    "load_model": "estimators.saved",
}


def __getattr__(name: str) -> Any:
    """Each is imported when it is first used, so that the command line does not wait for scikit-learn."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
