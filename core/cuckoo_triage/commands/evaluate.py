"""`cuckoo-triage evaluate`: one recipe, cross-validated on one cohort.

Most imports wait until they are needed, so that the workers start while this process is still loading.
"""

import json
import os
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import structs

from cuckoo_triage.cohort.cohort import Cohort
from cuckoo_triage.commands.terminal import for_scripts, new_passphrase, read_input, tell, upload_of
from cuckoo_triage.errors import Refusal, writing
from cuckoo_triage.evaluation.run import Run
from cuckoo_triage.execution.jobs import Job
from cuckoo_triage.execution.running import run_on, started_pool
from cuckoo_triage.language import _, message
from cuckoo_triage.model.triage import Policy, usual_policy
from cuckoo_triage.storage.archive import is_model_file
from cuckoo_triage.storage.writing import write_together
from cuckoo_triage.training.catalogue import OPTIMIZERS, RESAMPLERS, holds_rows, usual_recipe
from cuckoo_triage.training.limits import check_recipe
from cuckoo_triage.training.recipe import Recipe

PREDICTIONS, SUMMARY = "predictions.csv", "summary.json"
REPORT = ("report.zip", "report.docx", "report.html", "tables.xlsx", "codebook.csv", "cohort.sha256", "command.txt")


def run(options: Namespace) -> None:
    usual = usual_recipe(options.learner or Recipe().learner)
    recipe, policy = structs.replace(usual, **_given(options, Recipe)), Policy(**_given(options, Policy))
    check_recipe(recipe)
    _protect_inputs(options)
    locked = options.save_model and holds_rows(recipe)
    passphrase = new_passphrase() if locked else None
    with started_pool(options.jobs, options.spark) as pool:
        cohort = _load(options)
        if options.save_model and cohort.texts and not locked:
            passphrase = new_passphrase()
        policy = structs.replace(policy, decision=options.decision or usual_policy(cohort.outcome).decision)
        _prepare_folders(options)
        for note in (*cohort.notes, *cohort.limitations, *_idle_options(recipe, policy, cohort)):
            tell(note)
        if options.spark:
            tell(_("Patient data goes to the Spark cluster at {master}.", master=options.spark))
        finished = run_on(pool, cohort, recipe, _progress()).with_policy(policy)
    _write(finished, options, passphrase)


def _given(options: Namespace, record: Any) -> dict[str, Any]:
    values = {name: getattr(options, name) for name in record.__struct_fields__}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items() if v is not None}


def _idle_options(recipe: Recipe, policy: Policy, cohort: Cohort) -> list[str]:
    idle = {
        "--expansion": recipe.expansion is not None and not RESAMPLERS[recipe.resampling].expands,
        "--pa": recipe.pa != Recipe().pa and not OPTIMIZERS[recipe.optimizer].discovery,
        "--under-triage": policy.under_triage != Policy().under_triage and not cohort.outcome.urgency,
        "--decision": policy.decision != Policy().decision and bool(cohort.outcome.urgency),
    }
    return [_("{option} has no effect on this recipe.", option=option) for option, is_idle in idle.items() if is_idle]


def _load(options: Namespace) -> Cohort:
    from cuckoo_triage.cohort.loading import load_cohort

    codebook = read_input(options.codebook) if options.codebook else None
    names = ("outcome", "event", "exclude", "patient_id", "most_urgent", "text", "compare_with")
    return load_cohort(upload_of(options), codebook=codebook, **{name: getattr(options, name) for name in names})


def _protect_inputs(options: Namespace) -> None:
    taken = {path.resolve() for path in (options.file, options.codebook) if path}
    outputs = [options.out / name for name in (PREDICTIONS, SUMMARY, *(REPORT if options.report else ()))]
    for path in filter(None, (*outputs, options.save_model)):
        if path.resolve() in taken:
            raise Refusal(
                message("Writing {path} would overwrite a file that this run needs. Choose another.", path=path)
            )
        taken.add(path.resolve())
    if (path := options.save_model) and path.is_file() and path.stat().st_size and not is_model_file(path):
        raise Refusal(
            message("{path} exists and is no model file, so it is not replaced. Choose another name.", path=path)
        )


def _prepare_folders(options: Namespace) -> None:
    """Before training, so that no finished run is lost for want of a place to put it."""
    _prepare(options.out)
    if options.save_model:
        _prepare(options.save_model.parent)
        if options.save_model.is_dir():
            raise Refusal(message("{path} is a folder. Give --save-model a file's name.", path=options.save_model))


def _prepare(folder: Path) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise Refusal(message("The folder {path} cannot be written to. Choose another.", path=folder))


def _progress() -> Callable[[Job], None]:
    told = -1

    def show(job: Job) -> None:
        nonlocal told
        if int(job.share * 10) > told:
            told = int(job.share * 10)
            tell(_("Training: {percent}%", percent=int(100 * job.share)))

    return show


def _write(finished: Run, options: Namespace, passphrase: str | None) -> None:
    from cuckoo_triage.cohort.checks.leak_checks import possible_leaks
    from cuckoo_triage.evaluation.bedside import model_file_of
    from cuckoo_triage.evaluation.performance.stages import stage_results
    from cuckoo_triage.evaluation.predictions import predictions_table
    from cuckoo_triage.evaluation.scored import scored
    from cuckoo_triage.evaluation.summary import summarise
    from cuckoo_triage.reporting.comparators.sentences import further_answers
    from cuckoo_triage.reporting.tables.spreadsheets import to_csv
    from cuckoo_triage.reporting.text.sentences import verdict
    from cuckoo_triage.storage.model_file import write_model

    files = {
        options.out / PREDICTIONS: for_scripts(to_csv(predictions_table(scored(finished), stage_results(finished)))),
        options.out / SUMMARY: json.dumps(summarise(finished), indent=2).encode(),
    }
    if options.save_model:
        files[options.save_model] = write_model(model_file_of(finished), passphrase)
    if options.report:
        _write_with_report(finished, options, files)
    else:
        write_together(files)
        if (options.out / REPORT[0]).exists():
            tell(_("The report in {path} is from an earlier run. Add --report to replace it.", path=options.out))
    for words in (
        *finished.notes,
        verdict(scored(finished)),
        *further_answers(scored(finished)),
        *possible_leaks(finished.cohort),
    ):
        tell(words)


def _write_with_report(finished: Run, options: Namespace, files: dict[Path, bytes]) -> None:
    from cuckoo_triage.reporting.document.bundle import earlier_figures, report_in

    tell(_("Writing the report"))
    files = files | report_in(options.out, finished, options.language)
    stale = earlier_figures(options.out) - files.keys()
    _prepare(options.out / "figures")
    write_together(files)
    for path in stale:
        with writing(path):
            path.unlink()
