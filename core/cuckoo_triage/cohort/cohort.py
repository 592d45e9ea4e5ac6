"""A cohort that is ready to learn from."""

import re

import numpy as np
from msgspec import Struct, structs

from cuckoo_triage.arrays import Floats, Ints
from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.language import Message
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.source import Source


class Outcome(Struct, frozen=True):
    name: str  # the column
    title: str
    classes: tuple[str, ...]  # as in files and on the command line: p_<class>
    names: tuple[str, ...]  # as on screen, in the same order
    event: int | None  # set for two classes, None for more

    @property
    def concerns(self) -> tuple[int, ...]:
        """The classes that get a ROC curve and thresholds: the event, or else all."""
        return tuple(range(len(self.classes))) if self.event is None else (self.event,)

    def label(self, index: int) -> str:
        """A class such as "1" or "≥ 7" means nothing without its column, but "no COPD" already names it."""
        name = self.names[index]
        if _words(self.title) <= _words(name):
            return name
        return f"{self.title} {name}" if name.startswith(("<", ">", "≤", "≥")) else f"{self.title} = {name}"


def _words(text: str) -> set[str]:
    """In Chinese, which has no spaces, each character counts as one."""
    return set(re.findall(r"[\u2e80-\uffef]|[^\s\u2e80-\uffef]+", text.casefold()))


class Cohort(Struct, frozen=True):
    source: Source
    codebook: Codebook
    outcome: Outcome
    predictors: tuple[Column, ...]
    values: Floats  # rows x predictors: a number, or an index into `levels`; NaN is unknown
    observed: Ints  # an index into `outcome.classes`
    groups: Ints  # equal for the rows of one patient and for copies of one record
    rows: Ints  # each row's place among the file's data rows, counted from 1
    others: tuple[Column, ...]  # numbers and categories left out of the model, for subgroups
    other_values: Floats
    fingerprint: str  # changes with anything that a run shows or depends on
    notes: tuple[Message, ...] = ()  # what was decided for the user
    limitations: tuple[Message, ...] = ()  # what the checks found and is still so

    def __len__(self) -> int:
        return len(self.observed)

    @property
    def simulated(self) -> bool:
        return self.codebook.simulated

    @property
    def class_counts(self) -> Ints:
        return np.bincount(self.observed, minlength=len(self.outcome.classes))

    def take(self, rows: Ints) -> "Cohort":
        """The same cohort with these rows only."""
        return structs.replace(
            self,
            values=self.values[rows],
            observed=self.observed[rows],
            groups=self.groups[rows],
            rows=self.rows[rows],
            other_values=self.other_values[rows],
        )
