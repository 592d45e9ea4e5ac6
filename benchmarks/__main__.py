"""`python -m benchmarks [NAME]...` prints every figure of docs/benchmarks.md, or those of the named parts."""

import os
import platform
import subprocess
import sys
from pathlib import Path

PARTS = {
    path.stem: path.parent.name
    for kind in ("accuracy", "speed")
    for path in sorted(Path(__file__).parent.glob(f"{kind}/*.py"))
}


def main() -> None:
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"No such part: {', '.join(unknown)}. Choose from: {', '.join(PARTS)}.")
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    failed = []
    for part in sys.argv[1:] or PARTS:
        print(f"\n=== {part}", flush=True)
        # A process each, so that no part inherits another's workers, memory or loaded libraries.
        if subprocess.run([sys.executable, "-m", f"benchmarks.{PARTS[part]}.{part}"]).returncode:
            failed.append(part)
    if failed:
        sys.exit(f"Did not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
