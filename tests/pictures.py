"""Spares a test the printing of a report's figures."""

import io

from PIL import Image


def without_pictures(monkeypatch):
    """The figures are slow to print, and are tested elsewhere."""
    Image.new("RGB", (8, 8)).save(content := io.BytesIO(), "png")
    monkeypatch.setattr("cuckoo_triage.reporting.document.bundle._printed", lambda *_given: (content.getvalue(), {}))
