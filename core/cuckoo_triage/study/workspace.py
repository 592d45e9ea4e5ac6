"""One browser's work. It lives in memory only."""

import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.errors import Refusal
from cuckoo_triage.evaluation.bedside import model_file_of
from cuckoo_triage.evaluation.comparison import missing_baselines
from cuckoo_triage.evaluation.experiments import STUDIES, Experiment, plan_experiment
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.evaluation.validation import Validation
from cuckoo_triage.execution.jobs import Job
from cuckoo_triage.execution.pool import Pool
from cuckoo_triage.language import Message, current_language, message
from cuckoo_triage.model.file import ModelFile
from cuckoo_triage.model.triage import Policy
from cuckoo_triage.reading.source import Upload
from cuckoo_triage.study.footprint import footprint
from cuckoo_triage.study.memo import Memo
from cuckoo_triage.study.shelf import Shelf
from cuckoo_triage.training.recipe import Recipe

if TYPE_CHECKING:
    from cuckoo_triage.reading.table import Table

T = TypeVar("T")

MOST_REMEMBERED = 96
MOST_RUNS = 60  # on one cohort
MOST_JOBS = 5  # at once
EARLIER_COHORTS = 3  # whose runs are kept out of sight, so that undoing a change brings them back


class Workspace:
    def __init__(
        self, pool: Pool, language: str = "en", admit: "Callable[[Workspace, int], None]" = lambda *_asked: None
    ) -> None:
        """`admit` may refuse to let this workspace grow by so many bytes."""
        self.pool, self.language, self._admit = pool, language, admit
        self.used = time.monotonic()
        self.revision = 0  # rises whenever a job leaves something new
        self._lock = threading.RLock()
        self._memo = Memo(MOST_REMEMBERED)
        self.jobs: tuple[Job, ...] = ()
        self.clear()

    def clear(self) -> None:
        """Forgets every patient."""
        self.stop()
        self.upload: Upload | None = None
        self.table: Table | None = None
        self.codebook: Codebook | None = None
        self.cohort: Cohort | None = None
        self.opened: ModelFile | None = None
        self.form: dict[str, Any] = {}  # the pages' scratch, which survives a reload
        self.jobs = ()  # those under way, after the last that ended
        self._file_size = 0
        self.life = object()  # another after each clearing, so that open pages know to forget too
        self._shelf = Shelf()
        self._shelves: dict[str, Shelf] = {}
        self._memo.clear()

    @property
    def size(self) -> int:
        """Roughly the bytes that it holds: the file, the runs in and out of sight, and an opened model."""
        shelves = tuple(self._shelves.values())
        earlier = [run.cohort for shelf in shelves if shelf is not self._shelf for run in shelf.runs[:1]]
        return self._file_size + sum(shelf.size for shelf in shelves) + footprint(self.opened, earlier)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """The key must name all that the value depends on, except the language."""
        return self._memo.get((key, current_language()), compute)

    def set_cohort(self, upload: Upload, table: "Table", codebook: Codebook, cohort: Cohort | None) -> None:
        """`cohort` is None until the codebook makes one. Only the runs on exactly this cohort stay in sight."""
        size = footprint(upload, table, cohort)
        self._admit(self, size - self._file_size)
        with self._lock:
            if self.upload is not None and upload != self.upload:
                self._memo.clear()
            self.upload, self.table, self.codebook, self.cohort = upload, table, codebook, cohort
            self._file_size = size
            self._shelf = self._take_shelf(cohort.fingerprint) if cohort is not None else Shelf()

    def _take_shelf(self, fingerprint: str) -> Shelf:
        shelf = self._shelves.pop(fingerprint, None) or Shelf()
        busy = {job.trials[0].cohort.fingerprint for job in self.active_jobs}
        earlier = [(name, other) for name, other in self._shelves.items() if other.runs or name in busy]
        self._shelves = dict(earlier[-EARLIER_COHORTS:]) | {fingerprint: shelf}
        return shelf

    @property
    def runs(self) -> tuple[Run, ...]:
        return self._shelf.runs

    @property
    def run(self) -> Run | None:
        return self._shelf.run

    @property
    def experiments(self) -> tuple[Experiment, ...]:
        """The latest of each study."""
        return self._shelf.experiments

    @property
    def validation(self) -> Validation | None:
        return self._shelf.validation

    @validation.setter
    def validation(self, validation: Validation | None) -> None:
        self._shelf.validation, self._shelf.saved = validation, False

    @property
    def policy(self) -> Policy:
        return self._shelf.policy

    @property
    def has_earlier_runs(self) -> bool:
        return any(shelf.runs for shelf in self._shelves.values() if shelf is not self._shelf)

    @property
    def model(self) -> ModelFile | None:
        """The Patient page's: a file that was opened, or else the chosen run's."""
        run = self.run
        if self.opened is not None or run is None:
            return self.opened
        validation = self.validation
        key = (
            "model",
            run.cohort.fingerprint,
            run.recipe,
            run.model.policy,
            validation and validation.cohort.fingerprint,
        )
        return self.remember(key, lambda: model_file_of(run, validation))

    @property
    def unsaved(self) -> bool:
        return bool(self.runs) and not self._shelf.saved

    def mark_saved(self) -> None:
        self._shelf.saved = True

    def open_model(self, model: ModelFile) -> None:
        """It serves the Patient page until a run is chosen."""
        self._admit(self, footprint(model) - footprint(self.opened))
        self.opened = model

    def choose(self, run: Run) -> None:
        self._shelf.chosen, self.opened = run.recipe, None

    def set_policy(self, policy: Policy) -> None:
        with self._lock:
            if policy != self._shelf.policy:
                self._shelf.set_policy(policy)

    def restore(
        self,
        runs: Sequence[Run],
        chosen: Run | None = None,
        experiments: Sequence[Experiment] = (),
        validation: Validation | None = None,
    ) -> None:
        """Takes in a saved study, after `set_cohort`. Runs already made on the same cohort stay."""
        with self._lock:
            shelf, chosen = self._shelf, chosen or next(iter(runs), None)
            if chosen is not None:
                self.set_policy(chosen.model.policy)
                self.choose(chosen)
            for run in runs:
                shelf.add(run, choose=False)
            for experiment in experiments:
                shelf.add_experiment(experiment)
            shelf.validation = validation or shelf.validation
            shelf.saved = len(shelf.runs) == len(runs)
            self._memo.clear()

    @property
    def active_jobs(self) -> tuple[Job, ...]:
        return tuple(job for job in self.jobs if job.active)

    @property
    def ended_jobs(self) -> tuple[Job, ...]:
        """On this cohort, since the last one was started."""
        return tuple(job for job in self.jobs if not job.active and self.is_current(job))

    def is_current(self, job: Job) -> bool:
        return self.cohort is not None and job.trials[0].cohort.fingerprint == self.cohort.fingerprint

    def start(self, recipes: Sequence[Recipe], choose: bool = True, title: Message | None = None) -> Job:
        """Trains in the background. With `choose`, the first recipe's run becomes the chosen one when it lands."""
        with self._starting() as cohort:
            pairs = [(cohort, recipe) for recipe in recipes]
            return self._submit(title or message("Training"), pairs, recipes, recipes[0] if choose else None)

    def start_experiment(self, name: str, seed: int = 0) -> Job:
        with self._starting() as cohort:
            plan, shelf = plan_experiment(name, cohort, seed), self._shelf
            pairs = [(trial.cohort, trial.recipe) for trial in plan.trials]
            shown = [trial.recipe for trial in plan.trials if trial.arm.part == "main"]
            return self._submit(
                STUDIES[name].title, pairs, shown, None, lambda runs: shelf.add_experiment(plan.record(runs))
            )

    def stop(self, job: Job | None = None) -> None:
        """Stops that job, or all of this browser's. Runs that have already landed stay."""
        for each in self.jobs if job is None else (job,):
            self.pool.stop(each)

    @contextmanager
    def _starting(self) -> Iterator[Cohort]:
        """Holds the cohort still, since another tab may change it or start a job of its own."""
        self._admit(self, footprint(self.cohort))  # it stands in for a run's size, which is not known yet
        with self._lock:
            yield self._needed_cohort()

    def _needed_cohort(self) -> Cohort:
        if self.cohort is None:
            raise Refusal(message("There is no cohort yet. Load one on the Cohort page."))
        return self.cohort

    def _submit(
        self,
        title: Message,
        pairs: list[tuple[Cohort, Recipe]],
        shown: Sequence[Recipe],
        choice: Recipe | None,
        conclude: Callable[[tuple[Run, ...]], None] = lambda runs: None,
    ) -> Job:
        """The runs of `shown` on the whole cohort go on its leaderboard, with the baseline if that is missing."""
        cohort, shelf, opened = self._needed_cohort(), self._shelf, self.opened
        mine = [job for job in self.active_jobs if self.is_current(job)]
        for job in mine:
            if not job.answered and [trial.recipe for trial in job.asked] == [recipe for _cohort, recipe in pairs]:
                return job  # a second click
        self._check_room(len(mine), shown)
        queued = {trial.recipe for job in mine for trial in job.trials}
        baselines = [recipe for recipe in missing_baselines(shelf.runs, shown) if recipe not in queued]

        def land(run: Run) -> None:
            with self._lock:
                if run.cohort.fingerprint == cohort.fingerprint and run.recipe in (*shown, *baselines):
                    shelf.add(run, choose=run.recipe == choice or (shelf.run is None and run.recipe == shown[0]))
                    if run.recipe == choice and self.opened is opened:
                        self.opened = None
                    self.used, self.revision = time.monotonic(), self.revision + 1

        def finish(runs: tuple[Run, ...]) -> None:
            with self._lock:
                conclude(runs)

        job = Job(title, pairs, [(cohort, recipe) for recipe in baselines], id(self), land, finish)
        for stale in set(self.active_jobs) - set(mine):
            self.stop(stale)
        self.jobs = (*mine, job)
        self.pool.submit(job)
        return job

    def _check_room(self, jobs: int, recipes: Sequence[Recipe]) -> None:
        if jobs >= MOST_JOBS:
            raise Refusal(message("Jobs already under way: {count}. Wait for one to finish, or stop one.", count=jobs))
        if len({run.recipe for run in self.runs} | set(recipes)) > MOST_RUNS:
            raise Refusal(
                message(
                    "One cohort holds at most {most} runs. Save the study, then choose Clear to start afresh.",
                    most=MOST_RUNS,
                )
            )
