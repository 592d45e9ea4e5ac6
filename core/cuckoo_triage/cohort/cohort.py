"""A cohort that is ready to learn from."""

import re
from collections.abc import Sequence
from itertools import compress
from typing import Literal

import numpy as np
from msgspec import Struct, structs

from cuckoo_triage.arrays import Flags, Floats, Ints
from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.language import Message, _
from cuckoo_triage.metrics.levels import concern_risks
from cuckoo_triage.reading.cells.passages import Texts
from cuckoo_triage.reading.column import Column
from cuckoo_triage.reading.source import Source

OutcomeKind = Literal["two classes", "unordered", "ordered"]


class Outcome(Struct, frozen=True):
    name: str  # the column
    title: str
    classes: tuple[str, ...]  # as in files and on the command line: p_<class>
    names: tuple[str, ...]  # as on screen, in the same order
    event: int | None  # of two classes, the one that must not be missed
    urgency: tuple[int, ...] = ()  # of ordered levels: every class, the most urgent first
    may_be_ordered: bool = False  # the classes look like levels, and nobody has said whether they are

    @property
    def kind(self) -> OutcomeKind:
        return "two classes" if len(self.classes) == 2 else "ordered" if self.urgency else "unordered"

    @property
    def concerns(self) -> tuple[int, ...]:
        """What gets a risk, a ROC curve and bands. A concern goes by one class; `classes_of` has all of its own."""
        if self.event is not None:
            return (self.event,)
        return self.urgency[:-1] if self.kind == "ordered" else tuple(range(len(self.classes)))

    @property
    def worst_first(self) -> tuple[int, ...]:
        """The classes by how alarming they are; empty for diagnoses, where none is worse than another."""
        return self.urgency if self.event is None else (self.event, 1 - self.event)

    def classes_of(self, concern: int) -> list[int]:
        """The class alone, or of ordered levels "this level or more urgent"."""
        return list(self.urgency[: self.urgency.index(concern) + 1]) if self.kind == "ordered" else [concern]

    def cases(self, observed: Ints, concern: int) -> Flags:
        return np.isin(observed, self.classes_of(concern))

    def risk_of(self, risks: Floats, concern: int) -> Floats:
        """Each row's risk of the concern, from its risks of the classes."""
        return concern_risks(risks, self.urgency)[:, concern]

    def level_name(self, index: int) -> str:
        """A bare number would be lost among the figures."""
        name = self.names[index]
        return _("Level {number}", number=name) if self.urgency and name.isdecimal() else name

    def concern_name(self, concern: int) -> str:
        return self._and_above(self.level_name(concern), concern)

    def concern_label(self, concern: int) -> str:
        return self._and_above(self.label(concern), concern)

    def _and_above(self, name: str, concern: int) -> str:
        return _("{level} or more urgent", level=name) if len(self.classes_of(concern)) > 1 else name

    def label(self, index: int) -> str:
        """A class's name for a sentence: "1" or "≥ 7" needs its column's title, and "no COPD" already has it."""
        name = self.names[index]
        if _words(self.title) <= _words(name):
            return name
        return f"{self.title} {name}" if name.startswith(("<", ">", "≤", "≥")) else f"{self.title} = {name}"


def _words(text: str) -> set[str]:
    """In Chinese, which has no spaces, each character counts as one."""
    return set(re.findall(r"[\u2e80-\uffef]|[^\s\u2e80-\uffef]+", text.casefold()))


class Limitation(Struct, frozen=True):
    """What a check found, and is still so."""

    code: str  # the same in every language and release
    words: Message

    def __str__(self) -> str:
        return str(self.words)


class Cohort(Struct, frozen=True):
    source: Source
    codebook: Codebook
    outcome: Outcome
    predictors: tuple[Column, ...]
    values: Floats  # rows x predictors: a number, or an index into `levels` or `texts`; NaN is unknown
    observed: Ints  # an index into `outcome.classes`
    groups: Ints  # equal for the rows of one patient and for copies of one record
    rows: Ints  # each row's place among the file's data rows, counted from 1
    others: tuple[Column, ...]  # the site, the date, comparators, and whatever else could make subgroups
    other_values: Floats
    fingerprint: str  # changes with anything that a run shows or depends on
    notes: tuple[Message, ...] = ()  # what was decided for the user
    limitations: tuple[Limitation, ...] = ()
    identities: Ints | None = None  # each row's patient, where a group holds several
    texts: Texts = {}

    def __len__(self) -> int:
        return len(self.observed)

    @property
    def simulated(self) -> bool:
        return self.codebook.simulated

    @property
    def patients(self) -> Ints:
        return self.groups if self.identities is None else self.identities

    @property
    def class_counts(self) -> Ints:
        return np.bincount(self.observed, minlength=len(self.outcome.classes))

    @property
    def prevalence(self) -> Floats:
        return self.class_counts / len(self)

    @property
    def without_text(self) -> "Cohort":
        """For whatever describes values, since a text's is only a place among others."""
        return self.keeping([column.kind != "text" for column in self.predictors]) if self.texts else self

    def keeping(self, predictors: Sequence[bool]) -> "Cohort":
        kept = tuple(compress(self.predictors, predictors))
        return structs.replace(self, predictors=kept, values=self.values[:, np.array(predictors, bool)])

    def take(self, rows: Ints) -> "Cohort":
        """The same cohort with these rows only."""
        return structs.replace(
            self,
            values=self.values[rows],
            observed=self.observed[rows],
            groups=self.groups[rows],
            identities=None if self.identities is None else self.identities[rows],
            rows=self.rows[rows],
            other_values=self.other_values[rows],
        )
