"""Files of every format version open, for ever, with the predictions that they gave when they were saved."""

import json

import numpy as np
import pytest

from cuckoo_triage.model.bedside.batch import score_table
from cuckoo_triage.reading.reading import read_table
from cuckoo_triage.reading.source import Upload
from cuckoo_triage.storage.archive import VERSION
from cuckoo_triage.study.files import open_file
from cuckoo_triage.training.catalogue import LEARNERS
from tests.bedside import PASSPHRASE
from tests.saved.make import FOLDER
from tests.saved.schema import saved_schema

CURRENT = FOLDER / f"version_{VERSION}"


def assert_as_recorded(prediction, folder, name):
    recorded = json.loads((folder / "predictions.json").read_text())[name]
    np.testing.assert_allclose(prediction.risks, recorded["risks"], rtol=0, atol=1e-9)
    assert (prediction.predicted.tolist(), prediction.bands.tolist()) == (recorded["predicted"], recorded["bands"])


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("version_*/*.ct*")), ids=lambda path: f"{path.parent.name}-{path.stem}"
)
def test_a_saved_file_gives_its_recorded_predictions(path, work):
    open_file(work, path.read_bytes(), PASSPHRASE)
    patients = read_table(Upload("patients.csv", (path.parent / "patients.csv").read_bytes()))
    assert_as_recorded(score_table(work.model, patients).prediction, path.parent, path.stem)
    if path.stem == "study":
        assert_as_recorded(work.run.prediction, path.parent, "study, out of fold")
        assert work.experiments and work.validation and not work.unsaved


def test_every_version_and_every_learner_has_its_fixture():
    assert all((FOLDER / f"version_{version}" / "study.ctstudy").exists() for version in range(1, VERSION + 1))
    assert {path.stem for path in CURRENT.glob("*.ctmodel")} == set(LEARNERS)


def test_the_saved_records_change_only_with_a_new_version():
    advice = "A saved record has changed. Follow 'Changing the format' in docs/files.md."
    assert saved_schema() == (CURRENT / "schema.txt").read_text(), advice
