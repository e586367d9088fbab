"""The page in Chromium. Each screen is checked for fit and reach, and by axe-core if that is there."""

import re
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from calmjs.parse import es5
from PIL import Image, ImageDraw
from playwright.sync_api import expect

import deploy.services.kiosk
from behaviours.emergency.reports import Evacuate
from behaviours.receiving.screen import Choice
from deploy.lab.browser import chromium
from deploy.services.kiosk.display import Answered, Displays
from tests.accessibility import AXE, needs_axe, violations
from tests.deploy.services.kiosk.conftest import AGREEMENT, KINDS, LANGUAGES
from tests.deploy.services.kiosk.test_form import ANAS_CODE
from tests.experiments import STUDY, Lab

PAGE = Path(deploy.services.kiosk.__file__).with_name("page")
PEPPER, UPRIGHT = {"width": 1280, "height": 800}, {"width": 1080, "height": 1920}
PATIENT = "Object.defineProperty(XMLHttpRequest.prototype, 'timeout', {set() {}})"
"""On a loaded machine an answer may take any time."""
MISPLACED = """() => [...document.querySelectorAll("button, input, #notice, #lines")].filter(one => {
    const box = one.getBoundingClientRect(), isControl = one.matches("button, input");
    const top = isControl ? innerHeight * (innerHeight > innerWidth ? 0.45 : 0.2) : 0;
    const isWhole = one.scrollWidth <= one.clientWidth + 1 && one.scrollHeight <= one.clientHeight + 1;
    const isUsable = !isControl || (Math.min(box.width, box.height) >= 48 && isWhole);
    const isInside = box.top >= top && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth;
    return box.width && !(isUsable && isInside);
}).map(one => one.outerHTML)"""


def test_the_page_uses_nothing_that_chrome_44_lacks():
    for name in ("kiosk.js", "keyboard.js"):
        assert es5(script := (PAGE / name).read_text()).children()
        newer = r"fetch\(|\.(includes|append|closest|find|startsWith|key)\b|URLSearchParams|Object\.(assign|values)"
        assert not re.search(rf"{newer}|innerHTML|pointerdown", script)
    for name in ("kiosk.css", "theme.css"):
        style = re.sub(r"/\*.*?\*/", "", (PAGE / name).read_text(), flags=re.DOTALL)
        assert not re.search(r"grid|var\(|gap:|(clamp|min|max)\(|inset:|:focus-visible|:is\(|:has\(|sticky", style)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium")
    expect.set_options(timeout=60_000)
    with chromium() as running:
        yield running


class Tablet:
    def __init__(self, browser, desk, folder, size, script=""):
        self.desk, self.folder, self.errors = desk, folder, []
        self.page = browser.new_page(viewport=size)
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", self.errors.append)
        self.page.add_init_script(f"{PATIENT}; {script}")
        with self.page.expect_response("**/display?*"):
            self.page.goto(desk.origin + desk.path)

    def button(self, label):
        return self.page.get_by_role("button", name=label, exact=True)

    def act(self, action, words, path="say"):
        with self.page.expect_response(f"**/{path}?*") as answer:
            action()
        assert answer.value.status == 204
        self.desk.run(0.6)
        self.shows(words)

    def press(self, label, words):
        self.act(self.button(label).click, words)

    def shows(self, words):
        expect(self.page.locator("main")).to_contain_text(words, use_inner_text=True)

    def keys(self, *keys):
        """A string of letters is pressed one by one, and a name such as "#shift" stands for that key."""
        press = """keys => keys.forEach(key => document.querySelector(key).click())"""
        found = [[one] if one[0] == "#" else [f'[data-key="{key}"]' for key in one] for one in keys]
        self.page.evaluate(press, [key for group in found for key in group])
        return self.page.locator("#text").input_value()

    def check(self, name):
        self.page.screenshot(path=self.folder / f"{name}.png")
        assert self.page.evaluate(MISPLACED) == [], name
        assert not AXE.exists() or violations(self.page) == [], name
        assert self.errors == []


@pytest.fixture
def tablet_at(browser, tmp_path):
    opened = []
    yield (
        lambda desk, size=PEPPER, script="": opened.append(Tablet(browser, desk, tmp_path, size, script)) or opened[-1]
    )
    for tablet in opened:
        tablet.page.close()


@needs_axe
def test_axe_core_is_there_and_finds_a_fault(tablet_at, desk):
    page = tablet_at(desk).page
    page.evaluate("() => { document.getElementById('site').style.color = '#eee'; }")
    assert [rule for rule, _ in violations(page)] == ["color-contrast"]


def test_a_whole_visit_by_touch_on_peppers_screen(tablet_at, desk_with, tmp_path):
    ImageDraw.Draw(logo := Image.new("RGBA", (200, 200))).regular_polygon((100, 100, 98), 6, fill="#0b6e5c")
    logo.save(tmp_path / "logo.png")
    desk = desk_with(LANGUAGES + 'logo = "logo.png"\ncolour = "#0b6e5c"\n', AGREEMENT + KINDS)
    tablet = tablet_at(desk)
    page = tablet.page
    tablet.shows("QR code")
    page.wait_for_function("() => document.images[0].naturalWidth > 100")
    tablet.check("home")
    tablet.press("Check in", "What is your name?")
    assert tablet.keys("sen o'brienx", "#delete", *["#left"] * 9) == "Sen O'Brien"
    page.get_by_role("button", name="Other letters").click()
    tablet.check("accents")
    assert tablet.keys("á") == "Seán O'Brien"
    tablet.press("Next", "Whom have you come to see?")
    tablet.keys("sam")
    expect(tablet.button("Sam Porter")).to_be_visible()
    tablet.check("suggestions")
    tablet.keys("#shift", "xqzzy")
    tablet.press("Next", "I can't find anyone")
    expect(page.get_by_label("Your host")).to_have_value("SamXqzzy")
    tablet.check("problem")
    page.get_by_label("Your host").fill("bel")
    tablet.press("Tom Bell", "Seán O'Brien, to see Tom Bell")
    tablet.check("read-back")
    tablet.press("Yes", "What kind of visit")
    tablet.check("kinds")
    tablet.press("Meeting", "Which company")
    tablet.keys("half typ")
    assert any(desk.run(5).closes_in_s for _ in range(20))
    tablet.shows("Are you still there?")
    tablet.check("warning")
    page.wait_for_timeout(1300)  # Touches are passed on once a second at most.
    tablet.act(tablet.button("I'm still here").click, "Which company", "touch")
    expect(page.get_by_label("Company")).to_have_value("Half Typ")
    tablet.press("Next", "Take no <b>photographs</b>")
    tablet.check("agreement")
    tablet.press("I accept", "you're checked in")
    tablet.check("done")
    desk.run(4.25)
    tablet.shows("How can I help?")
    assert not re.search("Brien|Tom|Half", page.content()) and page.locator("#text").input_value() == ""
    assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0

    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{desk.origin}/reply/{desk.logged[0].token}")
    page.get_by_role("button", name="I cannot come").click()
    expect(page.get_by_role("button", pressed=True)).to_have_text("I cannot come")
    page.screenshot(path=tmp_path / "reply.png")
    assert not AXE.exists() or violations(page) == []


def test_a_second_page_upright_in_german_and_french_with_a_scanner_and_an_old_browser(tablet_at, desk_with):
    desk = desk_with(LANGUAGES + 'colour = "#ffd400"\n', AGREEMENT)
    first = tablet_at(desk)
    first.press("Check in", "What is your name?")
    second = tablet_at(desk, UPRIGHT, "delete HTMLElement.prototype.inputMode")
    second.press("Deutsch", "Ich habe einen Code")
    expect(second.page.locator("html")).to_have_attribute("lang", "de")
    second.check("upright-home")
    second.press("Ich habe einen Code", "Wie lautet der Code")
    second.keys("123")
    second.button("Weiter").click()
    second.shows("8 Ziffern")
    expect(second.page.locator("#caret")).to_be_visible()
    second.check("upright-code")
    second.act(lambda: second.page.keyboard.type(f"USHER:{ANAS_CODE}\n"), "Ana Ruiz")
    second.page.reload()
    second.press("Ja", "Besucherordnung")
    second.check("upright-agreement")
    second.press("Abbrechen", "How can I help?")
    second.press("Français", "J'ai un code")
    second.press(second.page.locator("#tiles button").nth(2).inner_text().strip(), "Prénom et nom")
    second.check("upright-keys")
    second.page.get_by_role("button", name="Autres caractères").click()
    second.button("عربي").click()
    assert second.keys("سلمى") == "سلمى"
    second.check("upright-arabic")
    assert desk.display.entry.field == "name" and "Ana" not in first.page.content()


def test_crowded_screens_emergencies_and_a_desk_that_is_gone(tablet_at, desk_with):
    desk = desk_with(LANGUAGES)
    tablet = tablet_at(desk)
    topics = [Choice(f"Gepäckaufbewahrung {number}", "topic") for number in range(30)]
    desk.pages.displays = Displays(
        replace(desk.display, caption="<i>x</i> " * 60, buttons=(*desk.display.buttons, *topics))
    )
    tablet.shows("<i>x</i>")
    tablet.check("crowded")
    tablet.press("Wi-Fi", "welcome-in")
    tablet.check("note")
    tablet.press("Check in", "What is your name?")
    tablet.press("Emergency", "Call the emergency services")
    tablet.check("advice")
    desk.text_desk.say(Evacuate())
    expect(tablet.page.locator("#asides [lang=fr]")).to_be_visible()
    tablet.check("evacuation")
    tablet.page.route("**/kiosk/*/*", lambda route: route.abort())
    tablet.shows("One moment")
    tablet.button("Emergency").click()
    tablet.shows("nobody has been alerted")


def test_consent_and_questionnaires_by_touch_and_by_keyboard(tablet_at, desk, tmp_path):
    def then(action, words):
        with tablet.page.expect_response("**/say?*") as answer:
            action()
        assert answer.value.status == 204
        shown = lab.run(1.5, [one for one in desk.sent if isinstance(one, Answered)][-1])
        desk.pages.displays = Displays(shown, shown)
        tablet.shows(words)

    tablet = tablet_at(desk, UPRIGHT)
    with closing(Lab(tmp_path, STUDY.replace("points = 5", "points = 11"))) as lab:
        desk.pages.displays = Displays(lab.act("Next participant"))
        tablet.shows("You will meet a robot")
        tablet.check("consent")
        then(tablet.button("I agree").click, "18 or older")
        then(tablet.button("I agree").click, "How old")
        tablet.keys("41")
        then(tablet.button("Next").click, "met a robot")
        then(tablet.button("Skip").click, "Go and meet")
        then(tablet.button("Start").click, "I have finished")
        then(tablet.button("I have finished").click, "How warm")
        tablet.check("rating")
        tablet.page.keyboard.press("Tab")
        then(lambda: tablet.page.keyboard.press("Enter"), "How cold")
        then(tablet.button("Back").click, "How warm")
        expect(tablet.button("1: Not at all")).to_have_attribute("aria-pressed", "true")
        assert [one.value for one in lab.runner.session.participant.answers] == [41, None, 1]
        turn = lab.runner.display.turn
        assert desk.post("say", turn=turn, field="text", text="There is a fire")[0] == 204
        assert desk.post("say", turn=turn - 1, field="button", text="0")[0] == 409
        assert desk.post("say", turn=turn - 1, field="", text="Emergency")[0] == 204
        assert [isinstance(one, Answered) for one in desk.sent if hasattr(one, "text")][-2:] == [True, False]
        then(tablet.button("Leave the study").click, "are deleted")
        then(tablet.button("Leave and delete").click, "have been deleted")
        tablet.check("withdrawn")
