"""Why a new patient's values are missing."""

from typing import Literal

from msgspec import Struct

from cuckoo_triage.arrays import Flags, Ints

Blanks = Literal["unknown", "not-done"]  # what an empty cell of a new patient means


class Gaps(Struct, frozen=True):
    """Each array is rows x predictors."""

    empty: Flags  # the cell is there, and holds nothing or a missing code
    said_not_done: Flags
    set_aside: Flags  # it holds what cannot be used

    def not_done(self, blanks: Blanks) -> Flags:
        return self.said_not_done | (self.empty & (blanks == "not-done"))

    def take(self, rows: Ints) -> "Gaps":
        return Gaps(self.empty[rows], self.said_not_done[rows], self.set_aside[rows])
