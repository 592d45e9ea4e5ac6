"""What each column means and what to do with it."""

from typing import Literal

from msgspec import Struct

Role = Literal["predictor", "outcome", "patient_id", "ignore"]
Kind = Literal["number", "category", "id", "date", "text"]


class Column(Struct, frozen=True):
    name: str
    role: Role = "predictor"
    kind: Kind = "number"
    label: str = ""
    unit: str = ""
    levels: tuple[str, ...] = ()  # a category's values, spelled as in the file
    names: dict[str, str] = {}  # names for codes: "1" -> "tearing"
    missing_codes: tuple[str, ...] = ()
    low: float | None = None  # the plausible range
    high: float | None = None

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def level_names(self) -> tuple[str, ...]:
        return tuple(self.names.get(level, level) for level in self.levels)


class Codebook(Struct, frozen=True):
    """Every choice that turns a table into a cohort, so that saving it repeats them all."""

    columns: tuple[Column, ...]
    event: str | None = None
    merged: dict[str, str] = {}  # outcome value -> the class that it joins
    dropped: tuple[str, ...] = ()  # outcome values whose rows are left out
    cut: float | None = None  # a numeric outcome becomes "below" and "at or above" this
    simulated: bool = False
