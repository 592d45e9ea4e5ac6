"""Opening, typing, scoring a list and saving, which need a real browser's uploads, keys and downloads."""

import io

import pandas as pd
from playwright.sync_api import expect

from cuckoo_triage.study.files import read_study
from tests.bedside import PASSPHRASE
from tests.browser.driver import go_to, settle, upload
from tests.saved.make import FOLDER

SAVED = FOLDER / "version_1"


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    return download.value.path().read_bytes()


def test_a_study_is_opened_used_at_the_bedside_and_saved_again(page):
    expect.set_options(timeout=30_000)
    dialog, answer = page.get_by_role("dialog"), page.locator(".answer")
    page.locator(".st-key-open button").click()
    dialog.locator("input[type=file]").set_input_files(SAVED / "study.ctstudy")
    dialog.get_by_label("Passphrase", exact=True).fill(PASSPHRASE)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Results")).to_be_visible()
    settle(page)

    go_to(page, "Patient")
    page.get_by_label("marker (mg/L)").fill("3")
    page.get_by_label("Age (years)").fill("70")  # with no Enter
    expect(answer).to_contain_text("in 100 patients like this")
    page.get_by_label("Age (years)").fill("700")
    expect(answer).to_contain_text("No result")
    page.reload()
    expect(page.get_by_label("Age (years)")).to_have_value("700")

    page.get_by_role("tab", name="A list of patients").click()
    page.get_by_role("button", name="Empty list to fill in").wait_for()
    upload(page, "ward.csv", (SAVED / "patients.csv").read_bytes())
    scored = pd.read_csv(io.BytesIO(downloaded(page, "Download as CSV")))
    assert scored["mrn"].tolist() == [f"p{row:04}" for row in range(12)]
    assert scored["p_1"].between(0, 1).tolist() == (scored["band"] != "withheld").tolist()

    page.locator(".st-key-save button").click()
    dialog.get_by_label("Passphrase", exact=True).fill("another passphrase")
    dialog.get_by_label("The same passphrase again").fill("another passphrase")
    page.keyboard.press("Enter")
    assert len(read_study(downloaded(page, "Download simulated.ctstudy"), "another passphrase").runs) == 2
    expect(page.get_by_text("Not saved")).to_have_count(0)
    page.get_by_role("button", name="Done").click()
    expect(dialog).to_have_count(0)
