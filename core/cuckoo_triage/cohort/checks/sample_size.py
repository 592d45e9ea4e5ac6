"""Riley's minimum sample size for a model of a yes-or-no outcome (Riley et al., Stat Med 2019)."""

from math import ceil, exp, log

from cuckoo_triage.reading.column import Column

SHRINKAGE = 0.9
MARGIN = 0.05  # both for optimism in Nagelkerke's R-squared and for the error of the overall risk
CAUTIOUS_R2 = 0.15  # Nagelkerke's; the authors' advice where no earlier model gives a value


def parameter_count(predictors: tuple[Column, ...]) -> int:
    return sum(max(len(column.levels) - 1, 0) if column.kind == "category" else 1 for column in predictors)


def minimum_patients(parameters: int, prevalence: float, cox_snell: float | None = None) -> int:
    largest = 1 - exp(2 * (prevalence * log(prevalence) + (1 - prevalence) * log(1 - prevalence)))
    r2 = CAUTIOUS_R2 * largest if cox_snell is None else cox_snell

    def for_shrinkage(shrinkage: float) -> float:
        return parameters / ((shrinkage - 1) * log(1 - r2 / shrinkage))

    for_overall_risk = (1.96 / MARGIN) ** 2 * prevalence * (1 - prevalence)
    return ceil(max(for_shrinkage(SHRINKAGE), for_shrinkage(r2 / (r2 + MARGIN * largest)), for_overall_risk))
