"""One desk, with an extension and a token, driven through its pages from first test to last."""

import json
import re
import shutil
import socket
from contextlib import closing
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from deploy.lab.browser import Served
from deploy.site.folder import EXAMPLE
from deploy.site.template import starting_settings

TOKEN = "a token for the tests"
MARKUP = "<img src=x onerror=window.broken=1>{{ 6 * 7 }}"
VOICES = """
window.spoken = [];
window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
speechSynthesis.getVoices = () => [{ name: "far", default: true }, { name: "local", localService: true, lang: "en" }];
speechSynthesis.speak = (words) => spoken.push([words.voice.name, words.text]);
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("live")


@pytest.fixture(scope="module")
def desk(folder, documented, page):
    site = shutil.copytree(EXAMPLE, folder / "site")
    (site / "umbrellas.py").write_text("\n".join(code for code in documented("extending.md") if "Bell" not in code))
    (folder / "quiet.toml").write_text('[staff]\nsteps = [{ wait = 900, caption = "A quiet morning." }]')
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port, settings = busy.getsockname()[1], starting_settings()
        console = f'[console]\nport = {port}\ntoken = "{TOKEN}"'
        (site / "site.toml").write_text(f'extensions = ["umbrellas.py"]\n{settings}\n{console}')
        arguments = "--site", site, "--json", "--stay", "--record", folder / "run.mcap"
        with closing(Served("demo", folder / "quiet.toml", *arguments)) as served:
            assert f":{port}/" not in served.address
            page.add_init_script(VOICES)
            page.goto(served.address + f"?token={TOKEN}")
            yield served
    assert "Traceback" not in "".join(served.errors)
    assert all(json.loads(line)["type"] for line in served.output.splitlines())


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def go(page, name):
    """Several pages have the same fields, so the old one must be gone before any is filled."""
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).click()


def tab(page, name):
    page.get_by_role("tab", name=name).click()


def say(page, label, text):
    page.get_by_label(label).fill(text)
    page.get_by_label(label).press("Enter")


def node(page, name):
    return page.locator(f'[data-name="{name}"]').last


def choose(page, control, status):
    page.get_by_role("group", name=control).get_by_role("button", name=status).click()


def standing(page):
    return expect(page.locator(".standing"))


def test_pages_and_websockets_need_the_token_and_the_right_origin(desk, page):
    cookie = "{name}={value}".format(**page.context.cookies()[0])
    assert TOKEN not in "".join(desk.errors) + cookie
    with pytest.raises(HTTPError, match="401"):
        urlopen(desk.address + "debugger")
    assert urlopen(Request(desk.address + "run", headers={"Cookie": cookie})).status == 200
    address = desk.address.replace("http", "ws") + "_nicegui_ws/socket.io/?EIO=4&transport=websocket"
    with connect(address, origin=desk.address[:-1], additional_headers={"Cookie": cookie}, proxy=None) as opened:
        assert "sid" in opened.recv(30)
    for origin, headers in ((desk.address[:-1], {}), ("http://elsewhere.example", {"Cookie": cookie})):
        refused = pytest.raises(InvalidStatus, match="403")
        with refused, connect(address, origin=origin, additional_headers=headers, proxy=None):
            pass


def test_stop_holds_through_a_second_press_until_it_is_lifted(desk, page):
    standing(page).to_have_text("Ready for visitors")
    expect(page.get_by_alt_text("The camera, with skeletons")).to_be_visible()
    page.get_by_role("button", name="Stop the robot").dblclick()
    standing(page).to_have_text("Stopped by staff")
    press(page, "Let it carry on")
    standing(page).to_have_text("Ready for visitors")


def test_with_no_things_named_the_lesson_at_the_desk_is_not_offered_and_the_setting_is_named(desk, page):
    go(page, "Robot")
    expect(page.get_by_label("Arrangements")).to_contain_text(re.compile("helping.things.*Play on screen"))
    expect(page.get_by_role("button", name="Teach at the desk")).to_have_count(0)


def test_a_breakpoint_pauses_on_an_injected_visitor_and_step_runs_one_tick(desk, page):
    go(page, "Debugger")
    say(page, "Find a node", "umbrella due")
    expect(page.locator(".inspector")).to_contain_text("umbrellas.py:")
    choose(page, "Break on", "Success")
    expect(node(page, "Is umbrella due")).to_have_class(re.compile("broken"))
    tab(page, "Inject")
    press(page, "Place")
    standing(page).to_have_text("Paused")
    expect(node(page, "Is umbrella due")).to_have_class(re.compile("hit"))
    expect(page.locator(".inspector")).to_contain_text(re.compile("month = 1.*Reads.*serving"))
    press(page, "Step")
    expect(node(page, "Is umbrella due")).to_have_class(re.compile("older"))
    standing(page).to_have_text("Paused")


def test_stay_safe_acts_during_a_pause_and_cannot_be_forced(desk, page):
    press(page, "Head touch")
    standing(page).to_have_text("Stopped by a touch on the head")
    press(page, "Head touch")
    node(page, "Stay safe").click()
    expect(page.get_by_role("group", name="Force")).to_contain_text("Never")
    press(page, "Clear 1")
    press(page, "Resume")
    press(page, "Remove")


def test_a_forced_node_reports_that_result_and_says_so(desk, page):
    say(page, "Find a node", "robot health")
    say(page, "Find a node", "office in trouble")
    expect(page.locator(".inspector h2")).to_have_text("Is office in trouble")
    choose(page, "Force", "Running")
    expect(node(page, "Is office in trouble")).to_have_attribute("data-status", "R")
    expect(page.locator(".inspector .why")).to_have_text("Its result is forced from the debugger.")
    choose(page, "Force", "Running")
    expect(node(page, "Is office in trouble")).to_have_attribute("data-status", "F")


def test_the_blackboard_takes_a_good_edit_and_refuses_a_bad_one(desk, page):
    tab(page, "Blackboard")
    expect(page.locator('[data-key="stopped by staff"]').get_by_role("button")).to_have_count(0)
    press(page, "Edit gaze")
    page.get_by_label("Value, as JSON").fill('"up"')
    press(page, "Set")
    expect(page.get_by_text("Not set. gaze:")).to_be_visible()
    page.get_by_label("Value, as JSON").fill("[3, 0.01, 1.35]")
    press(page, "Set")
    expect(page.locator('[data-key="gaze"]')).to_contain_text("[3.0, 0.01, 1.35]")
    page.get_by_role("button", name="Undo gaze: edited").click()
    expect(page.locator('[data-key="gaze"] code').first).not_to_contain_text("[3.0, 0.01, 1.35]")
    expect(page.get_by_label("Interventions")).to_be_hidden()


def test_a_frozen_page_catches_up_without_a_backlog(desk, page):
    frozen = page.evaluate("""async () => {
        for (const until = Date.now() + 2000; Date.now() < until; );
        const first = window.nextMessageId;
        await new Promise((done) => window.socket.once("run_javascript", () => setTimeout(done, 100)));
        return window.nextMessageId - first;
    }""")
    assert 0 < frozen < 40


def test_a_visitor_is_checked_in_aloud_answered_for_and_checked_out(desk, page):
    tab(page, "Crowd")
    expect(page.get_by_role("tabpanel").locator("canvas")).to_be_visible()
    standing(page).to_have_text("Ready for visitors")
    tab(page, "Inject")
    press(page, "Place")
    go(page, "Today")
    expect(page.get_by_label("In the lobby")).to_contain_text("Being served")
    press(page, "Speak aloud")
    log = expect(page.get_by_role("log"))
    say(page, "What the visitor says", "I'm Ana Ruiz, here to see Tom Bell")
    log.to_contain_text("Is that right?")
    say(page, "What the visitor says", "Yes")
    expect(page.get_by_label("In the building")).to_contain_text("Ana Ruiz")
    assert any(voice == "local" and "Is that right?" in text for voice, text in page.evaluate("spoken"))
    press(page, "More for Ana Ruiz")
    page.get_by_role("menuitem", name="Host needs 5 minutes").click()
    expect(page.get_by_label("In the building")).to_contain_text("Host needs 5 minutes")
    press(page, "Check out")
    expect(page.get_by_label("In the building")).not_to_contain_text("Ana Ruiz")
    log.to_contain_text("Do borrow an umbrella")


def test_typed_markup_stays_text_and_staff_get_the_figures(desk, page):
    say(page, "What the visitor says", MARKUP)
    expect(page.get_by_role("log")).to_contain_text(MARKUP)
    say(page, "Such as", MARKUP)
    expect(page.locator(".reply")).to_contain_text(MARKUP)
    assert page.evaluate("window.broken") is None
    say(page, "Such as", "Why did you greet them?")
    expect(page.locator(".reply .facts")).to_contain_text(re.compile(r"distance.*1\.2 m.*at most 2\.5 m"))


def test_an_injected_punch_raises_an_alert_that_stays_until_dismissed(desk, page):
    go(page, "Debugger")
    tab(page, "Inject")
    page.locator(".q-select", has_text="Gesture").click()
    page.get_by_role("option", name="punching").click()
    press(page, "Make it")
    go(page, "Robot")
    page.locator(".alerts .urgent").get_by_role("button", name="Dismiss").click()
    expect(page.locator(".alerts .urgent")).to_have_count(0)


def test_the_live_run_scrubs_back_to_its_start_and_returns(desk, page):
    go(page, "Debugger")
    expect(page.get_by_role("log")).to_contain_text("punching")
    page.get_by_role("slider").fill("0.5")
    expect(page.locator("output")).to_contain_text(re.compile(r" 0\.\d\d s|tick 0"))
    expect(page.get_by_role("log")).not_to_contain_text("punching")
    press(page, "Live")
    expect(page.get_by_role("log")).to_contain_text("punching")


def test_an_emergency_is_acknowledged_and_a_double_click_dismisses_one_alert_which_can_be_undone(desk, page, tmp_path):
    go(page, "Robot")
    say(page, "What the visitor says", "Somebody has collapsed <b>here</b>")
    urgent = page.locator(".alerts .urgent")
    expect(urgent).to_contain_text('"Somebody has collapsed <b>here</b>"')
    page.screenshot(path=tmp_path / "emergency.png")
    press(page, "Acknowledge")
    dismiss = urgent.get_by_role("button", name="Dismiss")
    dismiss.dispatch_event("click", {"detail": 2})
    press(page, "End the emergency")
    expect(page.locator(".alerts")).not_to_contain_text("checks nobody in")
    dismiss.click()
    expect(urgent).to_have_count(0)
    page.locator(".alerts").get_by_role("button", name="Undo").click()
    expect(urgent).to_have_count(1)


def test_the_gallery_plays_and_pauses_a_scenario_and_the_run_before_replays_the_same(desk, page, folder, usher):
    go(page, "Scenarios")
    page.get_by_label("greeting", exact=True).get_by_role("button", name="Play").click()
    expect(page.locator(".caption-bar")).to_contain_text("greeting", timeout=150_000)
    expect(page.locator(".caption-bar .text")).not_to_be_empty()
    press(page, "Pause")
    standing(page).to_have_text("Paused")
    # As over a poor network, the new page takes longer to come than the old one takes to look for it again.
    page.route("**/robot", lambda route: (page.wait_for_timeout(5000), route.continue_()))
    with page.expect_event("load", timeout=120_000):
        press(page, "Restart")
    expect(page.locator(".caption-bar")).to_contain_text(re.compile("greeting.*Pause"))
    page.goto("about:blank")
    checked = usher("replay", folder / "run.mcap", "--check", "--site", folder / "site")
    assert checked.returncode == 0, checked.stdout + checked.stderr
