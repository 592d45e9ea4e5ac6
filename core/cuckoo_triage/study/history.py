"""What was loaded before, for Undo."""

from typing import TYPE_CHECKING

from msgspec import Struct

from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.reading.source import Upload
from cuckoo_triage.study.loaded import Loaded, reviewed

if TYPE_CHECKING:
    from cuckoo_triage.reading.table import Table

MOST_STEPS, MOST_FILES = 30, 3


class Step(Struct, frozen=True, eq=False):
    """All that it takes to make a cohort again. The cohort itself is too large to keep for each step."""

    upload: Upload
    table: "Table"
    codebook: Codebook
    is_guessed: bool

    @staticmethod
    def of(loaded: Loaded) -> "Step":
        return Step(loaded.upload, loaded.table, loaded.codebook, loaded.is_guessed)

    def again(self) -> Loaded:
        return reviewed(self.upload, self.table, self.codebook, self.is_guessed)


def after(steps: tuple[Step, ...], loaded: Loaded) -> tuple[Step, ...]:
    steps = (*steps, Step.of(loaded))[-MOST_STEPS:]
    while len({id(step.table) for step in steps}) > MOST_FILES:
        steps = steps[1:]
    return steps
