import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from calmjs.parse import es5
from playwright.sync_api import expect

import deploy.services.kiosk
from deploy.lab.browser import chromium
from deploy.office import visitor_log

PAGE = Path(deploy.services.kiosk.__file__).with_name("page")
FITS = """[].every.call(document.querySelectorAll("button, footer, #lines"), function (one) {
    var box = one.getBoundingClientRect(), large = one.tagName != "BUTTON" || Math.min(box.width, box.height) >= 70;
    return !box.width || (large && box.top >= 0 && box.left >= 0 && box.bottom <= 800 && box.right <= 1280);
})"""


def test_the_page_uses_nothing_that_chrome_44_lacks():
    script, style = (re.sub(r"/\*.*?\*/", "", (PAGE / name).read_text()) for name in ("kiosk.js", "kiosk.css"))
    assert es5(script).children()
    assert not re.search(r"fetch\(|\.includes\(|\.append\(|URLSearchParams|Object\.assign|innerHTML", script)
    assert not re.search(r"grid|var\(|gap:|clamp\(|inset:|:focus-visible", style)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_visit_by_touch_alone(desk, tmp_path):
    expect.set_options(timeout=60_000)
    with chromium() as browser:
        page, errors = browser.new_page(viewport={"width": 1280, "height": 800}), []
        page.on("pageerror", errors.append)
        page.goto(desk.origin + desk.path)

        def press(label, caption):
            """A button ignores taps just after it has appeared."""
            turn = desk.captioner.display.turn
            while desk.run(1.0).turn == turn:
                page.get_by_role("button", name=label, exact=True).click()
                page.wait_for_timeout(150)
            expect(page.locator("#caption")).to_contain_text(caption)
            assert page.evaluate(FITS)
            page.screenshot(path=tmp_path / f"{turn}.png")

        def type_(text):
            for key in text:
                page.locator(f'[data-key="{key}"]').dispatch_event("click")

        expect(page.locator("footer")).to_contain_text("No picture or sound is kept")
        press("Check in", "What is your name")
        type_("NORA QUILLX")
        page.get_by_role("button", name="Delete").click()
        press("Send", "Whom have you come to see?")
        page.get_by_role("textbox").fill("tom bell")
        press("Send", "Nora Quill, to see Tom Bell. Is that right?")
        press("Yes", "you're checked in")
        assert "welcome-in" in desk.say("Wi-Fi").note
        expect(page.locator("#note")).to_contain_text("welcome-in")
        page.screenshot(path=tmp_path / "note.png")
        press("That's all", "How can I help?")
        press("Check in", "What is your name")
        type_("LEFT BEHIND")
        desk.run(40)
        expect(page.locator("#caption")).to_contain_text("Welcome to Example House")
        assert page.locator("#text").input_value() == ""
        assert page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0

        desk.pages.display = replace(desk.pages.display, caption="<i>x</i> " * 60, choices=tuple(map(str, range(30))))
        expect(page.locator("#caption")).to_contain_text("<i>x</i>")
        assert page.evaluate(FITS)
        page.route("**/display", lambda route: route.abort())
        expect(page.locator("#caption")).to_contain_text("One moment")

        with visitor_log.opened(desk.site) as log:
            entry = log.check_in("Zoë Ruiz", "Tom Bell", "tom", "", None, desk.text_desk.setup.now(desk.text_desk.t))
        page.set_viewport_size({"width": 390, "height": 800})
        page.goto(f"{desk.origin}/reply/{entry.token}")
        page.get_by_role("button", name="I'm coming").click()
        expect(page.get_by_role("status")).to_contain_text("I'm coming")
        page.screenshot(path=tmp_path / "reply.png")
        assert errors == []


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_emergency_button_works_in_the_middle_of_typing_and_owns_up_when_the_desk_is_gone(desk, tmp_path):
    expect.set_options(timeout=60_000)
    desk.say("Check in")
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.goto(desk.origin + desk.path)
        page.get_by_role("textbox").fill("Ana")
        page.screenshot(path=tmp_path / "typing.png")
        with page.expect_response("**/say"):
            page.get_by_role("button", name="Emergency").click()
        desk.run(0.2)
        expect(page.locator("#caption")).to_contain_text("Call the emergency services")
        expect(page.get_by_role("button", name="Fire or smoke")).to_be_visible()
        assert page.evaluate(FITS)
        page.screenshot(path=tmp_path / "advice.png")
        page.route("**/kiosk/*/*", lambda route: route.abort())
        page.get_by_role("button", name="Emergency").click()
        expect(page.locator("#caption")).to_contain_text("nobody has been alerted")
