"""Where the product's files are: in a wheel, inside the package; in a clone, beside it."""

from pathlib import Path

PACKAGE = Path(__file__).parent
IS_CLONE = not (PACKAGE / "dashboard").is_dir()
DASHBOARD = PACKAGE.parents[1] if IS_CLONE else PACKAGE / "dashboard"  # holds app.py, pages/ and sample_data/
SAMPLE_DATA = DASHBOARD / "sample_data"
