"""What each column means and what to do with it."""

from collections.abc import Iterable

from msgspec import Struct, structs

from cuckoo_triage.reading.column import Column, Role


class Codebook(Struct, frozen=True):
    """Every choice that turns a table into a cohort, so that saving it repeats them all."""

    columns: tuple[Column, ...]
    event: str | None = None
    merged: dict[str, str] = {}  # outcome value -> the class that it joins
    dropped: tuple[str, ...] = ()  # outcome values whose rows are left out
    cut: float | None = None  # a numeric outcome becomes "below" and "at or above" this
    simulated: bool = False

    @property
    def outcome(self) -> Column | None:
        return next(iter(self.with_role("outcome")), None)

    def inputs_of(self, predictors: Iterable[Column]) -> tuple[Column, ...]:
        """What a file or the form must hold for these predictors to be worked out, in the file's order."""
        needed = {name for column in predictors for name in column.inputs}
        return tuple(column for column in self.columns if column.name in needed)

    def with_role(self, role: Role) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.role == role)

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    def replacing(self, *changed: Column) -> "Codebook":
        """The same, with these in place of the columns of their names."""
        by_name = {column.name: column for column in changed}
        return structs.replace(self, columns=tuple(by_name.get(column.name, column) for column in self.columns))

    def assigning(self, role: Role, names: Iterable[str]) -> "Codebook":
        chosen = set(names)
        return self.replacing(*(_in_role(c, role) for c in self.columns if c.name in chosen))

    def with_patient_id(self, name: str | None) -> "Codebook":
        freed = self.assigning("ignore", (column.name for column in self.with_role("patient_id")))
        return freed.assigning("patient_id", [name] if name else [])


def _in_role(column: Column, role: Role) -> Column:
    """To make a column a predictor is to say that it is known in time."""
    stage = "tests" if role == "predictor" and column.stage == "afterwards" else column.stage
    return structs.replace(column, role=role, stage=stage)
