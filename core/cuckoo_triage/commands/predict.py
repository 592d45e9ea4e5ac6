"""`cuckoo-triage predict`: risks and bands for a list of patients, in the file's order."""

from argparse import Namespace

from cuckoo_triage.commands.terminal import for_scripts, open_model, output, tell, upload_of
from cuckoo_triage.model.bedside.batch import score_table
from cuckoo_triage.reading.reading import read_table
from cuckoo_triage.reporting.patient.tables import batch_table
from cuckoo_triage.reporting.tables.spreadsheets import to_csv


def run(options: Namespace) -> None:
    upload = upload_of(options)
    batch = score_table(open_model(options.saved_model)[0], read_table(upload, keep_empty_rows=True))
    for note in batch.notes:
        tell(note)
    output(for_scripts(to_csv(batch_table(batch))))
