"""An evacuation on a running desk: the button, the kiosk, the wardens' phones and the printed list."""

import re
import shutil
import socket
import subprocess
from contextlib import closing
from datetime import datetime

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from deploy.lab.browser import Served
from deploy.office import audit, visitor_log
from deploy.services.kiosk.address import key_of
from deploy.site.folder import open_site
from knowledge.storage.tables import evacuations
from tests.accessibility import needs_axe, violations

PHONE = {"width": 360, "height": 640}
MARKUP = "<img src=x onerror=alert(1)> {site}"
NAMES = [MARKUP, "Abe Zürcher", "Ada Stone", "ليلى حسن", *(f"Guest {number:03}" for number in range(296))]
SITE = """languages = ["en", "de", "fr"]
emergency.way_out = {{ en = "by the red door", de = "durch die rote Tür", fr = "par la porte rouge" }}
kiosk.port = {port}
office.reply_url = "http://127.0.0.1:{port}"
office.wardens = ["kim@example.com", "lee@example.com"]
"""


@pytest.fixture(scope="module")
def desk(page, tmp_path_factory):
    """Its evacuation has been started, from a receptionist's phone."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    folder = tmp_path_factory.mktemp("site")
    (folder / "site.toml").write_text(SITE.format(port=port))
    site = open_site(folder)
    with visitor_log.opened(site) as log:
        for name in NAMES:
            entry = log.check_in(name, "Tom Bell", "tom", "", None, datetime.now(site.zone))
            log.answer(entry.id, "coming", entry.arrived)
        log.take_answers()
    with closing(Served("run", folder)) as served:
        page.set_viewport_size(PHONE)
        page.goto(served.address)
        page.get_by_role("button", name="Evacuate").click()
        # The second half of a double tap, wherever it lands.
        page.get_by_role("button", name="Start a drill").dispatch_event("click", {"detail": 2})
        page.get_by_role("button", name="Evacuate now").click()
        expect(page.locator("roll-call")).to_contain_text("Still missing: 300 of 300")
        with visitor_log.opened(site) as log:
            (secret,) = log.database.scalars(select(evacuations.c.secret))
        served.site, served.link = site, f"http://127.0.0.1:{port}/roll-call/{secret}"
        served.kiosk = f"http://127.0.0.1:{port}/kiosk/{key_of(site)}/"
        yield served


def opened(browser, address, viewport=PHONE):
    page = browser.new_page(viewport=viewport)
    page.set_default_timeout(60_000)
    page.goto(address)
    return closing(page)


def box(page, name):
    return page.get_by_role("checkbox", name=name)


def test_the_kiosk_of_a_stopped_robot_gives_the_way_out_in_each_language(desk, page, browser):
    page.get_by_role("button", name="Stop the robot").click()
    expect(page.get_by_role("button", name="Let it carry on")).to_be_visible()
    with opened(browser, desk.kiosk, {"width": 1280, "height": 800}) as kiosk:
        for words in ("by the red door", "durch die rote Tür", "par la porte rouge"):
            expect(kiosk.get_by_text(words)).to_be_in_viewport(ratio=1)
        expect(kiosk.get_by_role("button", name=re.compile("Check in|False alarm"))).to_have_count(0)


def test_two_phones_tick_off_one_list_and_a_tick_made_offline_is_not_lost(desk, page, browser):
    with opened(browser, f"{desk.link}/1") as kim, opened(browser, f"{desk.link}/2") as lee:
        for one in (kim, page):
            expect(box(one, "Abe Zürcher")).to_be_in_viewport()
            assert one.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        expect(kim.get_by_text(MARKUP)).to_be_visible()
        box(kim, "Ada Stone").check()
        box(lee, "Abe Zürcher").check()
        for one in (kim, lee, page):
            expect(one.locator("roll-call .count")).to_have_text("Still missing: 298 of 300")
        expect(box(lee, re.compile("Ada Stone.*by kim@example.com"))).to_be_checked()
        lee.context.set_offline(True)
        box(lee, "Ada Stone").uncheck()
        expect(lee.get_by_role("alert")).to_contain_text("No connection")
        lee.context.set_offline(False)
        expect(box(kim, "Ada Stone")).not_to_be_checked()
        kim.get_by_role("searchbox").fill("zurch")
        expect(kim.get_by_role("checkbox")).to_have_count(1)
        assert kim.request.get(f"{desk.link}0/1/list").json()["people"] == []
        assert kim.request.post(f"{desk.link}/1/list?safe=yes").status == 400


@needs_axe
def test_the_wardens_page_is_accessible(desk, browser):
    with opened(browser, f"{desk.link}/1") as kim:
        kim.get_by_role("searchbox").fill("Zürcher")
        expect(kim.get_by_role("checkbox")).to_have_count(1)
        assert violations(kim) == []


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is missing; it is in poppler-utils")
def test_it_prints_whole_from_the_staff_pages_whatever_is_filtered(desk, page):
    page.locator("roll-call").get_by_role("searchbox").fill("Ada")
    text = subprocess.run(["pdftotext", "-", "-"], input=page.pdf(format="A4"), capture_output=True).stdout.decode()
    assert len(set(re.findall(r"Guest \d{3}", text))) == 296 and MARKUP in text and text.count("\f") > 3


def test_ending_it_asks_first_and_leaves_the_list_to_read(desk, page):
    page.get_by_role("button", name="End the evacuation").click()
    expect(page.get_by_role("dialog")).to_contain_text("visitors have not been ticked off")
    page.get_by_role("button", name="End it").click()
    expect(box(page, "Ada Stone")).to_be_disabled()
    actions = [entry.action for entry in audit.entries(desk.site, "evacuation", 0, 9)]
    assert actions == ["Ended the evacuation", "Began an evacuation"]
