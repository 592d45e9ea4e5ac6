"""`cuckoo-triage inspect`: how a file is read."""

import json
from argparse import Namespace

from core.cohort.inspection import describe_table, inspect
from core.cohort.reading import read_table
from core.commands.terminal import output, printable, upload_of


def run(options: Namespace) -> None:
    table = read_table(upload_of(options))
    text = (
        json.dumps(inspect(table), indent=2, ensure_ascii=False) if options.json else printable(describe_table(table))
    )
    output(f"{text}\n".encode())
