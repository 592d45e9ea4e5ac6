"""A sample cohort while it is being made: its columns, their values and their codebook."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from msgspec import structs
from numpy.typing import ArrayLike

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.codebook.file import write_codebook
from cuckoo_triage.reading.column import Column, Role, Stage

FOLDER = Path(__file__).parent


def coded(name: str, label: str, names: Sequence[str], first: int = 1, role: Role = "predictor") -> Column:
    """A category that the file holds as whole numbers."""
    codes = {str(code): meaning for code, meaning in enumerate(names, start=first)}
    return Column(name, role, "category", label, levels=tuple(codes), names=codes)


def yes_no(name: str, label: str) -> Column:
    return coded(name, label, ("no", "yes"), first=0)


def save(name: str, table: pd.DataFrame, codebook: Codebook, folder: Path) -> None:
    table.to_csv(folder / f"{name}.csv", index=False, float_format="%.10g", lineterminator="\n")
    (folder / f"{name}.codebook.csv").write_bytes(write_codebook(codebook))


class Simulation:
    """Each method draws one column for all patients and returns it, so that later columns can depend on it."""

    def __init__(self, size: int, seed: int) -> None:
        self.size = size
        self.random = np.random.RandomState(seed)  # NumPy keeps this generator's stream the same in every release
        self.stage: Stage = "arrival"  # of the columns that are drawn next
        self.columns: dict[str, Column] = {}
        self.values: dict[str, Floats] = {}

    def __getitem__(self, name: str) -> Floats:
        return self.values[name]

    def normal(self, mean: ArrayLike = 0.0, sd: ArrayLike = 1.0) -> Floats:
        return np.asarray(mean) + np.asarray(sd) * self.random.standard_normal(self.size)

    def skewed(self, median: ArrayLike, spread: ArrayLike, shift: ArrayLike = 0.0) -> Floats:
        """Log-normal, as most laboratory values are. `spread` and `shift` are on the log scale."""
        return np.asarray(median) * np.exp(self.normal(shift, spread))

    def chance(self, probability: ArrayLike, log_odds: ArrayLike = 0.0) -> Flags:
        odds = np.asarray(probability) / (1 - np.asarray(probability)) * np.exp(log_odds)
        return self.random.random_sample(self.size) < odds / (1 + odds)

    def draw(self, weights: ArrayLike) -> Ints:
        """An index for each patient, from one row of weights for all or one for each."""
        cumulative = np.cumsum(weights, axis=-1)
        return (self.random.random_sample((self.size, 1)) * cumulative[..., -1:] > cumulative).sum(axis=1)

    def add(self, column: Column, values: ArrayLike) -> Floats:
        self.columns[column.name] = structs.replace(column, stage=self.stage)
        self.values[column.name] = np.asarray(values, float)
        return self[column.name]

    def number(
        self, name: str, label: str, unit: str, values: ArrayLike, decimals: int, limits: tuple[float, float]
    ) -> Floats:
        low, high = limits
        column = Column(name, label=label, unit=unit, low=low, high=high)
        return self.add(column, np.clip(np.round(np.asarray(values, float), decimals), low, high))

    def finding(self, name: str, label: str, probability: ArrayLike, log_odds: ArrayLike = 0.0) -> Floats:
        return self.add(yes_no(name, label), self.chance(probability, log_odds))

    def choice(self, name: str, label: str, names: Sequence[str], weights: ArrayLike) -> Floats:
        return self.add(coded(name, label, names), self.draw(weights) + 1)

    def blank(self, names: str, probability: ArrayLike) -> None:
        """Columns that go unmeasured together, as a laboratory panel does."""
        unmeasured = self.chance(probability)
        for name in names.split():
            self.values[name] = np.where(unmeasured, np.nan, self[name])

    def save(self, name: str, rows: Ints, event: str | None, folder: Path) -> None:
        codebook = Codebook(tuple(self.columns.values()), event=event, simulated=True)
        save(name, pd.DataFrame(self.values).iloc[rows], codebook, folder)
