"""All that was learned from each version of a cohort."""

from collections.abc import Collection

from msgspec import structs

from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.evaluation.experiments import Experiment
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.evaluation.validation import Validation
from cuckoo_triage.model.triage import Policy
from cuckoo_triage.study.footprint import footprint
from cuckoo_triage.training.recipe import Recipe

EARLIER_COHORTS = 3  # whose runs are kept out of sight, so that undoing a change brings them back


class Shelf:
    """The runs on one cohort. Its tuples are replaced, never changed, so a page can read them while a run lands."""

    def __init__(self) -> None:
        self.runs: tuple[Run, ...] = ()
        self.chosen: Recipe | None = None
        self.picks = 0  # how often the user has chosen a run
        self.experiments: tuple[Experiment, ...] = ()
        self.validation: Validation | None = None
        self.policy = Policy()
        self.saved = False
        self._sizes: dict[Recipe | str, int] = {}

    @property
    def size(self) -> int:
        """Bytes, apart from the cohort's."""
        return sum(tuple(self._sizes.values())) + footprint(self.validation)

    @property
    def run(self) -> Run | None:
        return next((run for run in self.runs if run.recipe == self.chosen), None)

    def add(self, run: Run, choose: bool) -> None:
        """A recipe gives one result, so its second run takes the place of its first."""
        by_recipe = {other.recipe: other for other in self.runs} | {run.recipe: run.with_policy(self.policy)}
        self.runs, self.saved = tuple(by_recipe.values()), False
        self._sizes[run.recipe] = footprint(run, apart_from=run.cohort)
        if choose:
            self.chosen = run.recipe

    def add_experiment(self, experiment: Experiment) -> None:
        others = (other for other in self.experiments if other.name != experiment.name)
        self.experiments, self.saved = (*others, self._with_policy(experiment)), False
        unlisted = (run for arm, run in zip(experiment.arms, experiment.runs, strict=True) if arm.part != "main")
        self._sizes[experiment.name] = sum(footprint(run, apart_from=run.cohort) for run in unlisted)

    def set_policy(self, policy: Policy) -> None:
        """For every run, so that a comparison judges them all alike."""
        self.policy, self.saved = policy, False
        self.runs = tuple(run.with_policy(policy) for run in self.runs)
        self.experiments = tuple(map(self._with_policy, self.experiments))

    def _with_policy(self, experiment: Experiment) -> Experiment:
        return structs.replace(experiment, runs=tuple(run.with_policy(self.policy) for run in experiment.runs))


class Shelves:
    """A shelf for the present cohort, and one for each of a few earlier ones."""

    def __init__(self) -> None:
        self.present = Shelf()
        self._by_fingerprint: dict[str, Shelf] = {}

    @property
    def earlier(self) -> list[Shelf]:
        return [shelf for shelf in tuple(self._by_fingerprint.values()) if shelf is not self.present]

    @property
    def size(self) -> int:
        """Bytes, apart from the present cohort's."""
        cohorts = [run.cohort for shelf in self.earlier for run in shelf.runs[:1]]
        return sum(shelf.size for shelf in (self.present, *self.earlier)) + footprint(cohorts)

    def turn_to(self, cohort: Cohort | None, busy: Collection[str]) -> None:
        """`busy` are the fingerprints of cohorts whose runs are still to land."""
        if cohort is None:
            self.present = Shelf()
            return
        self.present = self._by_fingerprint.pop(cohort.fingerprint, Shelf())
        earlier = [(name, shelf) for name, shelf in self._by_fingerprint.items() if shelf.runs or name in busy]
        self._by_fingerprint = dict(earlier[-EARLIER_COHORTS:]) | {cohort.fingerprint: self.present}
