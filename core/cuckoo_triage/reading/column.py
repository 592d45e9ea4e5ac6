"""What one column holds, and what it is for."""

from typing import Literal

from msgspec import Struct

Role = Literal["predictor", "outcome", "patient_id", "ignore"]
Kind = Literal["number", "category", "id", "date", "text"]
MAX_LEVELS = 50  # a model learns nothing from the rarer ones, and each costs it a column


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
