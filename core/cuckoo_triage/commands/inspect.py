"""`cuckoo-triage inspect`: how a file is read."""

import json
from argparse import Namespace

from cuckoo_triage.cohort.inspection import describe_table, inspect
from cuckoo_triage.commands.terminal import output, printable, upload_of
from cuckoo_triage.reading.reading import read_table


def run(options: Namespace) -> None:
    table = read_table(upload_of(options))
    text = (
        json.dumps(inspect(table), indent=2, ensure_ascii=False) if options.json else printable(describe_table(table))
    )
    output(f"{text}\n".encode())
