"""AutoGluon on given folds. It pins its own libraries, so this file runs in another environment.

Five-fold bagging of LightGBM, CatBoost, two forests and a linear model, at most 25 s a fold on one core.
"""

import json
import os
import sys
import tempfile

import pandas as pd
from autogluon.tabular import TabularPredictor


def main() -> None:
    request = json.load(sys.stdin)
    table, folds = pd.read_csv(request["file"]), pd.Series(request["folds"])
    table[request["outcome"]] = request["observed"]
    metric = "roc_auc" if max(request["observed"]) == 1 else "log_loss"
    before, risks = os.times(), []
    for fold in folds.unique():
        with tempfile.TemporaryDirectory() as folder:
            predictor = TabularPredictor(request["outcome"], eval_metric=metric, path=folder, verbosity=0).fit(
                table[folds != fold],
                hyperparameters={name: {} for name in ("GBM", "CAT", "RF", "XT", "LR")},
                num_bag_folds=5,
                time_limit=25,
                num_cpus=1,
                ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
            )
            risks.append(predictor.predict_proba(table[folds == fold]))
    seconds = sum(os.times()[:4]) - sum(before[:4])
    print(json.dumps({"risks": pd.concat(risks).sort_index().sort_index(axis=1).values.tolist(), "seconds": seconds}))


if __name__ == "__main__":
    main()
