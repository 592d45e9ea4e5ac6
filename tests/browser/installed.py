"""`python -m tests.browser.installed URL`: an installed dashboard draws its first page and loads a sample."""

import sys

from playwright.sync_api import sync_playwright

from tests.browser.driver import launch_chromium, press, settle, visit

with sync_playwright() as playwright:
    page = visit(launch_chromium(playwright), sys.argv[1])
    press(page, "sample-pima")
    page.locator(".st-key-train-now").first.wait_for()
    settle(page)
    print("The installed dashboard runs.")
