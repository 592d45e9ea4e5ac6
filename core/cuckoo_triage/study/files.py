"""The study file: a whole workspace, always locked, because it holds the cohort."""

from msgspec import Struct, structs

from cuckoo_triage.cohort.codebook.codebook import Codebook
from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.errors import Refusal, require
from cuckoo_triage.evaluation.experiments import Experiment
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.evaluation.validation import Validation
from cuckoo_triage.reading.reading import read_table
from cuckoo_triage.reading.source import Upload
from cuckoo_triage.storage.archive import manifest_of, pack, unpack
from cuckoo_triage.storage.model_file import read_model
from cuckoo_triage.storage.run_checks import check_cohort, check_experiment, check_run, check_validation
from cuckoo_triage.study.loaded import reviewed
from cuckoo_triage.study.workspace import NO_COHORT, Workspace

EXTENSION = "ctstudy"


class StudyFile(Struct, frozen=True):
    upload: Upload
    codebook: Codebook
    cohort: Cohort  # kept as it was read, so that a later release's reader cannot part it from its runs
    runs: tuple[Run, ...]
    chosen: int | None  # an index into `runs`
    experiments: tuple[Experiment, ...]
    validation: Validation | None


def study_of(work: Workspace) -> StudyFile:
    loaded = work.loaded
    if loaded is None or loaded.cohort is None:
        raise Refusal(NO_COHORT)
    runs, run = work.runs, work.run
    chosen = next((index for index, other in enumerate(runs) if run and other.recipe == run.recipe), None)
    return StudyFile(loaded.upload, loaded.codebook, loaded.cohort, runs, chosen, work.experiments, work.validation)


def write_study(study: StudyFile, passphrase: str | None) -> bytes:
    return pack("study", study, True, passphrase)


def mark_saved(work: Workspace, study: StudyFile) -> None:
    """Unless something has landed or changed since `study` was taken."""
    if work.runs is study.runs and work.experiments is study.experiments and work.validation is study.validation:
        work.mark_saved()


def read_study(content: bytes, passphrase: str | None) -> StudyFile:
    return unpack(content, "study", StudyFile, _check, passphrase)


def open_file(work: Workspace, content: bytes, passphrase: str | None) -> None:
    """Takes in a file of either kind. One that is refused leaves the workspace as it was."""
    if manifest_of(content).kind == "model":
        work.open_model(read_model(content, passphrase))
        return
    study = read_study(content, passphrase)
    loaded = reviewed(study.upload, read_table(study.upload), study.codebook)
    work.load(structs.replace(loaded, codebook=study.codebook, cohort=study.cohort, obstacle=None))
    chosen = None if study.chosen is None else study.runs[study.chosen]
    work.restore(study.runs, chosen, study.experiments, study.validation)


def _check(study: StudyFile) -> None:
    cohort = study.cohort
    check_cohort(cohort, like=cohort)
    require(study.chosen is None or study.chosen in range(len(study.runs)), "chosen run")
    for run in study.runs:
        require(run.cohort.fingerprint == cohort.fingerprint and len(run.cohort) == len(cohort), "cohort of a run")
        check_run(run, cohort)
    for experiment in study.experiments:
        check_experiment(experiment, cohort)
    if study.validation:
        check_validation(study.validation, cohort)
