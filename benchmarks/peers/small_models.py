"""FasterRisk or an Explainable Boosting Machine on given folds. FasterRisk needs NumPy below 2.3, hence its own Python.

FasterRisk gets up to ten rules on six columns, cut at deciles. The boosting machine has no interactions.
"""

import json
import sys
import time

import numpy as np
from fasterrisk.fasterrisk import RiskScoreClassifier, RiskScoreOptimizer
from interpret.glassbox import ExplainableBoostingClassifier


def faster_risk(values: np.ndarray, observed: np.ndarray, held_out: np.ndarray, is_category: list[bool]) -> np.ndarray:
    rules, columns = [], []
    for column, own in enumerate(values.T):
        if np.isnan(own[~held_out]).all():
            continue
        own = np.where(np.isnan(own), np.nanquantile(own[~held_out], 0.5, method="nearest"), own)
        if is_category[column]:
            found = [own == level for level in np.unique(own[~held_out])]
        else:
            cuts = np.quantile(own[~held_out], np.arange(1, 10) / 10, method="nearest")
            found = [own <= cut for cut in np.unique(cuts)]
        found = [rule for rule in found if 0 < rule[~held_out].mean() < 1]
        rules, columns = rules + found, columns + [column] * len(found)
    design, groups = np.array(rules, float).T, np.unique(columns, return_inverse=True)[1]
    search = RiskScoreOptimizer(
        design[~held_out], 2.0 * observed[~held_out] - 1, k=10, group_sparsity=6, featureIndex_to_groupIndex=groups
    )
    search.optimize()
    return RiskScoreClassifier(*search.get_models(0)).predict_prob(design[held_out])


def boosting_machine(
    values: np.ndarray, observed: np.ndarray, held_out: np.ndarray, is_category: list[bool]
) -> np.ndarray:
    kinds = ["nominal" if each else "continuous" for each in is_category]
    machine = ExplainableBoostingClassifier(feature_types=kinds, interactions=0, n_jobs=1)
    return machine.fit(values[~held_out], observed[~held_out]).predict_proba(values[held_out])[:, 1]


def main() -> None:
    request = json.load(sys.stdin)
    values, observed, folds = (np.array(request[name]) for name in ("values", "observed", "folds"))
    fit, risks = {"FasterRisk": faster_risk, "EBM": boosting_machine}[request["peer"]], np.empty(len(folds))
    started = time.process_time()
    for fold in np.unique(folds):
        risks[folds == fold] = fit(values, observed, folds == fold, request["is_category"])
    risks_of_both = np.column_stack([1 - risks, risks]).tolist()
    print(json.dumps({"risks": risks_of_both, "seconds": time.process_time() - started}))


if __name__ == "__main__":
    main()
