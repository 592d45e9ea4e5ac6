"""The user's choice of methods. Each field is a command-line option of the same name."""

from typing import Literal

from msgspec import Struct


class Bound(Struct, frozen=True):
    """Replaces the limits of one dimension of the learner's search space."""

    name: str
    low: float
    high: float


class Recipe(Struct, frozen=True):
    learner: str = "svm"
    resampling: str = "weights"
    optimizer: str = "cuckoo"
    select: Literal["none", "rfe"] = "none"
    imputation: Literal["median", "mean"] = "median"
    outliers: Literal["keep", "remove"] = "keep"
    expansion: float | None = None  # times a small class's own size; None is "to balance"
    population: int | None = None  # None is the learner's own budget
    generations: int | None = None  # a number is run in full; None stops once stalled
    pa: float = 0.25
    bounds: tuple[Bound, ...] = ()
    fitness: str = "auc"
    folds: int = 5
    inner_folds: int = 5
    seed: int = 0
