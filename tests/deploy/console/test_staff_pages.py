"""A day at one running desk, through its staff pages, from first test to last."""

import csv
import email.policy
import json
import re
import socket
from contextlib import closing
from datetime import UTC, datetime, timedelta
from queue import SimpleQueue
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from aiosmtpd.controller import Controller
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from deploy.console.server import RECONNECT_S
from deploy.lab.browser import Served
from deploy.office import audit, visitor_log
from deploy.site.folder import open_site
from knowledge.receiving import question_log
from tests.accessibility import AXE, violations
from tests.deploy.console.proxy import https_proxy

TOKEN, PASSWORD = "a token for the tests", "horse battery staple"
MARKUP = "=Eve <img src=x onerror=window.broken=1> {{ 6 * 7 }}"
STAFF = "Name;Cost centre;Email;Room\r\nTom Bell;0042;tom@example.com;2.14\r\nInés Vidal;0007;ines@example.com;3.01\r\n"
NOTE_STATUS = """() => {
    const label = document.querySelector(".standing"), all = { characterData: true, childList: true, subtree: true };
    new MutationObserver(() => statuses.push(label.textContent)).observe(label, all);
    window.statuses = [];
}"""
SETTINGS = """
name = "Harbour House"  # Not "The Harbour House".
timezone = "{zone}"
[office]
directory = "staff.csv"
appointments = "calendar.csv"
mail = "mailto://127.0.0.1:{port}?from=desk@example.com"
[console]
port = 0
token = "{token}"
[kiosk]
port = 0
"""


@pytest.fixture(scope="module")
def mailbox():
    class Keeping:
        async def handle_DATA(self, server, session, envelope):
            mails.put(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        mails, port = SimpleQueue(), free.getsockname()[1]
    (server := Controller(Keeping(), "127.0.0.1", port, ready_timeout=60)).start()
    yield SimpleNamespace(
        port=port, next=lambda to: next(x for x in iter(lambda: mails.get(timeout=90), 0) if to in x["To"])
    )
    server.stop()


@pytest.fixture(scope="module")
def desk(tmp_path_factory, page, mailbox):
    # Where it is about noon, so that no test meets midnight.
    folder, zone = tmp_path_factory.mktemp("site"), f"Etc/GMT{datetime.now(UTC).hour - 12:+}"
    (folder / "site.toml").write_text(SETTINGS.format(zone=zone, port=mailbox.port, token=TOKEN))
    (folder / "staff.csv").write_bytes(STAFF.encode("cp1252"))
    now = datetime.now((site := open_site(folder)).zone)
    (folder / "calendar.csv").write_text(f"Visitor,Host,Start\nNoor Rahman,Tom Bell,{now:%Y-%m-%d} 15:30\n")
    with visitor_log.opened(site) as log:
        for hours, name in ((72, "Old Timer"), (3, "Ida Snow"), (2.5, "Max Frost"), (2.2, "Zoë Stone")):
            log.check_in(name, "Tom Bell", "tom@example.com", "", None, now - timedelta(hours=hours))
        question_log.keep(log.database, "Where can I leave my bicycle?", lambda word: False, now)
    with closing(Served("run", folder)) as served:
        page.goto(served.address + f"?token={TOKEN}")
        # Without a graphics card, each frame of an animation costs the processor.
        page.add_style_tag(content="*, ::before, ::after { animation: none !important; transition: none !important }")
        yield SimpleNamespace(address=served.address, site=site, now=now)
        page.goto("about:blank")
    assert "Traceback" not in "".join(served.errors)


def go(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(page.locator('.rows[aria-busy="true"]')).to_have_count(0)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).last.click()


def row(page, text):
    return page.locator(".entry", has_text=text)


def choose(page, text, action):
    row(page, text).get_by_role("button", name="More for").click()
    page.get_by_role("menuitem", name=action, exact=True).click()


def fill(page, verb, **fields):
    """Returns the dialog, once its button has been pressed."""
    dialog = page.get_by_role("dialog").last
    for label, text in fields.items():
        dialog.get_by_label(re.compile(f"^{label.replace('_', '.')}")).last.fill(text)
    press(dialog, verb)
    return dialog


def submit(page, verb, **fields):
    fill(page, verb, **fields)
    expect(page.get_by_role("dialog")).to_have_count(0)


def beside(dialog, label):
    return expect(dialog.locator(".q-field", has_text=label).last)


def test_today_lists_everyone_and_a_double_click_signs_out_one_visitor_which_can_be_undone(desk, page):
    inside, gone = page.get_by_label("In the building"), page.get_by_label("Last to sign out")
    expect(page.get_by_label("Expected", exact=True)).to_contain_text(re.compile("Noor Rahman.*Due 15:30"))
    expect(page.get_by_label("Not signed out on earlier days")).to_contain_text("Old Timer")
    inside.get_by_role("button", name="Check out").first.click()
    expect(inside).not_to_contain_text("Zoë Stone")
    # The second click comes when the next row has taken its place, however slow the machine.
    inside.get_by_role("button", name="Check out").first.dispatch_event("click", {"detail": 2})
    gone.get_by_role("button", name="Undo").dblclick()
    expect(gone).to_contain_text("Nobody has signed out")
    expect(page.get_by_label("Figure: Inside")).to_contain_text("3")
    page.get_by_label("Search visitors").fill("ZOE")
    expect(page.locator(".entry .name")).to_have_text(["Zoë Stone"])
    page.get_by_label("Search visitors").fill("")


def test_a_check_in_by_hand_keeps_the_form_on_a_mistake_and_tells_the_host(desk, page, mailbox):
    press(page, "Check in a visitor")
    dialog = fill(page, "Check in", Visitor=MARKUP, Host="vidal")
    beside(dialog, "Host").to_contain_text("Choose someone on the staff list")
    expect(dialog.get_by_label("Visitor's name")).to_have_value(MARKUP)
    for button, standing in (("Stop the robot", "Stopped by staff"), ("Let it carry on", "Ready for visitors")):
        press(page, button)
        expect(page.locator(".standing")).to_have_text(standing)
    dialog.get_by_label("Host").fill("ines")
    dialog.get_by_role("option", name="Inés Vidal").click()
    expect(dialog.get_by_label("Host")).to_have_value("Inés Vidal <ines@example.com>")
    submit(page, "Check in")
    expect(row(page, MARKUP)).to_contain_text("for Inés Vidal")
    assert MARKUP in mailbox.next("ines@")["Subject"]
    choose(page, MARKUP, "Host cannot come")
    expect(row(page, MARKUP)).to_contain_text("Host cannot come")
    expect(page.locator(".alerts")).to_contain_text(re.compile(f"Inés Vidal.*{desk.now:%a %-d %b}, ", re.S))
    press(row(page, MARKUP), "Check out")
    expect(page.locator(".alerts")).not_to_contain_text("Inés Vidal")
    press(row(page, "Noor Rahman"), "Check in")
    submit(page, "Check in")
    expect(page.get_by_label("Expected", exact=True)).to_contain_text("Nobody else is expected")
    expect(row(page, "Noor Rahman")).to_contain_text("Early for 15:30")
    assert page.evaluate("window.broken") is None


def test_a_group_is_invited_moved_and_cancelled(desk, page, mailbox):
    go(page, "Invitations")
    press(page, "Pre-register")
    press(page, "Paste a list")
    expect(page.get_by_role("dialog")).to_have_count(2)
    fill(page, "Add them", Visitors="Lena Voss <lena@example.org>, Voss AG\nBo Li\tbo@example.org")
    expect(page.get_by_role("dialog")).to_have_count(1)
    dialog = fill(page, "Register", Email="bo at example", Host="Tom Bell", Day=f"{desk.now + timedelta(1):%Y-%m-%d}")
    beside(dialog, "Email").to_contain_text("Write one mail address")
    submit(page, "Register", Email="bo@example.org")
    parts = {part.get_content_type() for part in mailbox.next("lena@").walk()}
    assert {"image/png", "text/calendar"} <= parts
    expect(row(page, "Lena Voss")).to_contain_text(re.compile("Voss AG.*Invited"))
    choose(page, "Bo Li", "Change")
    submit(page, "Save", Time="16:45")
    expect(row(page, "Lena Voss")).to_contain_text("16:45")
    choose(page, "Bo Li", "Cancel the visit")
    submit(page, "Cancel the visit")
    expect(page.locator(".entry", has_text="16:45").locator(".name")).to_have_text(["Lena Voss"])


def test_a_question_becomes_a_topic_that_the_robot_answers_and_new_hours_rest_it(desk, page):
    go(page, "Topics")
    press(page, "Make a topic")
    dialog = fill(page, "Save", Title="Bicycles", Where="left")
    beside(dialog, "What the robot says").to_contain_text("Fill this in")
    beside(dialog, "Where the robot points").to_contain_text("Give a number")
    submit(page, "Save", What="The racks are in the yard.", Where="")
    expect(page.get_by_label("Questions with no answer")).to_contain_text("None so far")
    go(page, "Opening hours")
    for opens, standing in (("23:00", "Resting until opening time"), ("00:00", "Ready for visitors")):
        press(page, "Change the hours")
        submit(page, "Save", Opens=opens)
        expect(page.locator(".standing")).to_have_text(standing)
    go(page, "Today")
    # Nobody is before the camera, and the status has to show the visit however briefly that lasts.
    page.evaluate(NOTE_STATUS)
    page.get_by_label("What the visitor says").fill("Where can I leave my bicycle?")
    press(page, "Say")
    expect(page.get_by_role("log")).to_contain_text("The racks are in the yard.")
    page.wait_for_function("statuses.includes('With a visitor')")
    assert '# Not "The Harbour House".' in (desk.site.folder / "site.toml").read_text()


def test_a_colleague_is_added_and_the_file_keeps_its_other_columns(desk, page):
    go(page, "Staff")
    press(page, "Add a colleague")
    beside(fill(page, "Save", Name="Kofi Mensah", Email="tom@example.com"), "Email").to_contain_text("already")
    submit(page, "Save", Email="kofi@example.com")
    expect(row(page, "Kofi Mensah")).to_be_visible()
    assert (desk.site.folder / "staff.csv").read_bytes() == f"{STAFF}Kofi Mensah;;kofi@example.com;\r\n".encode(
        "cp1252"
    )


def test_history_filters_exports_and_erases_and_the_audit_keeps_no_name(desk, page):
    go(page, "History")
    expect(page.get_by_label("Figure: Visits")).to_contain_text("6")
    page.get_by_label("Search names").fill("vidal")
    expect(page.locator(".entry .name")).to_have_text([MARKUP])
    expect(page.locator(".bars").first).to_have_attribute("aria-label", f"{desk.now:%-d %b}: 1")
    with page.expect_download() as download:
        press(page, "Export")
    exported = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [one["visitor"] for one in exported] == [f"'{MARKUP}"]
    page.get_by_label("Search names").fill("noor")
    expect(page.locator(".entry .name")).to_have_text(["Noor Rahman"])
    choose(page, "Noor Rahman", "Erase")
    fill(page, "Erase")
    expect(page.get_by_role("dialog", name="Erased")).to_contain_text("Visits erased: 1.", timeout=150_000)
    submit(page, "Close")
    expect(page.get_by_label("Visitor log")).to_contain_text("No visit fits")
    go(page, "Audit")
    expect(row(page, "Erased a person")).to_contain_text("the staff token")
    entries = audit.entries(desk.site, "", 0, 100)
    assert not re.search("(?i)noor|rahman|lena|eve <", str(entries))
    done = (
        "Checked in",
        "Checked out",
        "Undid",
        "Pre-reg",
        "Changed a booking",
        "Added a topic",
        "Added a coll",
        "Exported",
    )
    assert all(any(one.action.startswith(action) for one in entries) for action in done)


@pytest.mark.parametrize("name", ["Today", "History", "Staff"])
def test_on_a_phone_stop_stays_in_reach_and_nothing_runs_off_the_edge(desk, page, name):
    page.goto(page.get_by_role("link", name=name, exact=True).evaluate("link => link.href"))
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    expect(page.locator('.rows[aria-busy="true"]')).to_have_count(0)
    page.set_viewport_size({"width": 360, "height": 640})
    try:
        if name == "Today":
            expect(page.get_by_label("In the building").locator(".entry").first).to_be_in_viewport()
        page.evaluate("scrollTo(0, 1e5)")
        expect(page.get_by_role("button", name="Stop the robot")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert not AXE.exists() or violations(page) == []
    finally:
        page.set_viewport_size({"width": 1366, "height": 768})


def test_a_receptionist_logs_in_through_https_is_kept_to_their_role_and_is_out_with_their_account(
    desk, page, browser, tmp_path
):
    go(page, "Accounts")
    for name in ("maria", "ravi"):
        press(page, "Add an account")
        submit(page, "Save", Name=name, Password=PASSWORD)
        expect(row(page, name)).to_be_visible()
    with (
        https_proxy(tmp_path, urlsplit(desk.address).port) as port,
        closing(browser.new_context(ignore_https_errors=True)) as context,
    ):
        (theirs := context.new_page()).set_default_timeout(60_000)
        theirs.goto(f"https://127.0.0.1:{port}/history")
        theirs.get_by_label("Name").fill("Ravi")
        theirs.get_by_label("Password").fill(PASSWORD)
        press(theirs, "Log in")
        expect(row(theirs, "Max Frost")).to_be_visible()
        (cookie,) = context.cookies()
        assert (cookie["secure"], cookie["httpOnly"]) == (True, True)
        expect(theirs.get_by_role("link", name="Accounts").or_(theirs.get_by_text("Export"))).to_have_count(0)
        paths = ["/accounts", "/debugger", "/history/visits.csv", "/topics", "/staff", "/audit", "/health"]
        ask = "paths => Promise.all(paths.map((path) => fetch(path).then((answer) => answer.status)))"
        assert set(theirs.evaluate(ask, paths)) == {403}

        # Their socket neither opens an administrator's page, nor presses a button on one that is open.
        other = page.evaluate("window.clientId")
        address = (
            f"{desk.address.replace('http', 'ws')}_nicegui_ws/socket.io/?EIO=4&transport=websocket&client_id={other}"
        )
        headers = {"Cookie": "{name}={value}".format(**cookie)}
        with pytest.raises(InvalidStatus, match="403"), connect(address, additional_headers=headers, proxy=None):
            pass
        stop = page.evaluate("""() => {
            const [id, button] = Object.entries(mounted_app.elements).find(([, x]) => x.class?.includes("stop"));
            return { id: Number(id), client_id: window.clientId, listener_id: button.events[0].listener_id, args: [] };
        }""")
        assert theirs.evaluate(f"socket.emitWithAck('event', {json.dumps(stop)})") is False
        theirs.evaluate("emitEvent('sub_pages_open', '/accounts')")
        expect(theirs.get_by_role("main")).to_contain_text("404")

        # A page that will not reload is cut off all the same.
        (stubborn := context.new_page()).goto(theirs.url)
        stubborn.wait_for_function("window.socket?.connected && (window.leaving = true)")
        choose(page, "ravi", "Remove")
        submit(page, "Remove")
        stubborn.wait_for_function("!socket.connected")
        expect(theirs.get_by_label("Password")).to_be_visible()
    expect(page.locator(".standing")).not_to_have_text("Stopped by staff")
    press(page, "Log out")
    expect(page.get_by_label("Password")).to_be_visible()
    # The pages of both are dropped after this long, which `desk` checks to have caused no error.
    page.wait_for_timeout(1000 * (RECONNECT_S + 1))
