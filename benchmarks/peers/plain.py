"""The product's pipeline as one would write it plainly in scikit-learn, for peers to use."""

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import MissingIndicator, SimpleImputer
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, PowerTransformer, StandardScaler

from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.training.steps.encoding import CONTINUOUS

INNER = StratifiedKFold(5, shuffle=True, random_state=0)


def preprocessing(cohort: Cohort) -> ColumnTransformer:
    distinct = np.array([len(np.unique(column[~np.isnan(column)])) for column in cohort.values.T])
    category = np.array([column.kind == "category" for column in cohort.predictors])
    one_hot = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False)
    steps = {
        "categories": (category, "most_frequent", one_hot),
        "flags": (~category & (distinct <= 2), "median", MinMaxScaler()),
        "counts": (~category & (distinct > 2) & (distinct < CONTINUOUS), "median", StandardScaler()),
        "numbers": (~category & (distinct >= CONTINUOUS), "median", PowerTransformer()),
    }
    parts = [
        (name, make_pipeline(SimpleImputer(strategy=fill), step), columns)
        for name, (columns, fill, step) in steps.items()
    ]
    return ColumnTransformer([*parts, ("unknown", MissingIndicator(error_on_new=False), np.ones(len(category), bool))])


def scoring(cohort: Cohort) -> str:
    return "roc_auc_ovr" if len(cohort.outcome.classes) > 2 else "roc_auc"
