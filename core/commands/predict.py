"""`cuckoo-triage predict`: risks and bands for a list of patients, in the file's order."""

from argparse import Namespace

from core.cohort.reading import read_table
from core.commands.terminal import for_scripts, open_model, output, tell, upload_of
from core.model.batch import score_table
from core.reporting.patient_tables import batch_table
from core.reporting.spreadsheets import to_csv


def run(options: Namespace) -> None:
    upload = upload_of(options)
    batch = score_table(open_model(options.saved_model)[0], read_table(upload, keep_empty_rows=True))
    for note in batch.notes:
        tell(note)
    output(for_scripts(to_csv(batch_table(batch))))
