"""Reads a binary file in a process of its own.

Statistical, Parquet and old Excel files carry no checksum, and one damaged byte can crash their compiled readers.
That must not take the dashboard, and everyone's work, with it. The file goes through a pipe and never to disk.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable

from cuckoo_triage.errors import Refusal
from cuckoo_triage.installation import PACKAGE
from cuckoo_triage.language import Message
from cuckoo_triage.reading.formats.grid import Grid

MOST_SECONDS = 300


def read_apart(read: Callable[..., Grid], *arguments: object, damaged: Message) -> Grid:
    try:
        child = subprocess.run(
            [sys.executable, "-m", __name__],
            input=pickle.dumps((read, arguments)),
            capture_output=True,
            cwd=PACKAGE.parent,
            timeout=MOST_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        raise Refusal(damaged) from None
    answer = pickle.loads(child.stdout)
    if isinstance(answer, Message):
        raise Refusal(answer)
    return answer


def _answer() -> Grid | Message:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a crash dump would hold the patients
    read, arguments = pickle.load(sys.stdin.buffer)
    try:
        return read(*arguments)
    except Refusal as refusal:
        return refusal.reason


if __name__ == "__main__":
    pickle.dump(_answer(), sys.stdout.buffer)
