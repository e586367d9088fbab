"""`usher experiment run` in real time, with the console and the kiosk in Chromium."""

import shutil
from contextlib import ExitStack, closing

import pytest
from playwright.sync_api import expect

from deploy.lab.browser import Served, chromium
from deploy.services.experiments.data import DataFolder
from tests.accessibility import AXE, violations

STUDY = """
title = "Sizes"
design = "between"
participants = 2
settings = { console.port = 18570, kiosk.port = 18571 }
consent = { title = "A study", text = "You will meet a robot." }
trial.record = true
condition = [{ name = "small", settings.motion.size = 0.3 }, { name = "large", settings.motion.size = 1.0 }]
questionnaire = [{ name = "rating", low = "Dull", high = "Lively", question = [{ name = "a", text = "How was it?" }] }]
"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.timeout(600)
def test_the_open_pages_follow_a_trial_a_kill_and_a_withdrawal(tmp_path):
    def press(page, label):
        page.get_by_role("button", name=label, exact=True).click()

    def shows(page, words):
        expect(page.get_by_text(words).first).to_be_visible(timeout=120_000)

    (path := tmp_path / "study.toml").write_text(STUDY)
    data = DataFolder(tmp_path / "study-data")
    with ExitStack() as stack:
        first = stack.enter_context(closing(Served("experiment", "run", path)))
        browser = stack.enter_context(chromium())
        console, kiosk = browser.new_page(), browser.new_page()
        for page in (console, kiosk):
            page.set_default_timeout(120_000)
        console.goto(first.address)
        shows(console, "Ready for the next")
        kiosk.goto(console.locator("a[href*='/kiosk/']").get_attribute("href"))
        press(console, "Next participant")
        press(kiosk, "I agree")
        press(console, "Start the trial")
        shows(console, "s so far")
        assert not AXE.exists() or violations(console) == []
        console.screenshot(path=tmp_path / "console.png")
        press(console, "End the trial")
        shows(kiosk, "How was it?")
        shows(console, "is answering rating")
        assert (data.trial("P01", 1) / "recording.mcap").is_file()
        first.process.kill()
        shows(kiosk, "One moment")
        stack.enter_context(closing(Served("experiment", "run", path)))
        press(kiosk, "6")
        shows(console, "P01 has finished")
        assert [answer.value for answer in data.participants()[0].answers] == [6]
        press(console, "Withdraw")
        press(console, "Delete")
        shows(kiosk, "have been deleted")
    assert {file.name for file in data.path.rglob("[!.]*")} == {"experiment.toml", "tally.json"}
