"""Where the product's files are: in a wheel, inside the package; in a clone, beside it."""

import atexit
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

PACKAGE = Path(__file__).parent
IS_CLONE = not (PACKAGE / "dashboard").is_dir()
DASHBOARD = PACKAGE.parents[1] if IS_CLONE else PACKAGE / "dashboard"  # holds app.py, pages/ and sample_data/
SAMPLE_DATA = DASHBOARD / "sample_data"


def ensure_home() -> None:
    """Streamlit, Numba and Matplotlib all want a home folder, which a service account may lack."""
    with suppress(RuntimeError):
        if os.access(Path.home(), os.R_OK):
            return
    os.environ["HOME"] = os.environ["USERPROFILE"] = home = tempfile.mkdtemp(prefix="cuckoo-triage-")
    atexit.register(shutil.rmtree, home, ignore_errors=True)
