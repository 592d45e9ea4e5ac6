import os
from pathlib import Path

from cuckoo_triage.installation import ensure_home


def test_an_account_with_no_home_gets_a_temporary_one_and_any_other_keeps_its_own(monkeypatch, tmp_path):
    for home, kept in ((tmp_path, True), (tmp_path / "absent", False)):
        for name in ("HOME", "USERPROFILE"):
            monkeypatch.setenv(name, str(home))
        ensure_home()
        assert (Path.home() == home) == kept and os.access(Path.home(), os.W_OK)
