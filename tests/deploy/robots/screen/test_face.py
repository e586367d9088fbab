import re
import shutil
import socket
import time
from dataclasses import replace
from datetime import datetime

import pytest
from calmjs.parse import es5

from behaviours.commands.robot import Light, LookAt, Perform, PointAt
from behaviours.receiving.screen import Entry
from deploy.lab.browser import chromium
from deploy.robots.peripherals import FaceState
from deploy.robots.robot import robot_of
from deploy.services.kiosk.display import Displays
from deploy.services.kiosk.pages import Pages
from deploy.services.kiosk.worker import served

KEY = "k" * 20
FITS = """(function () {
    var face = document.getElementById("face-disc").getBoundingClientRect();
    return face.width > Math.min(innerWidth, innerHeight) / 5 &&
        [].every.call(document.querySelectorAll("button, input, footer, #lines"), function (one) {
            var box = one.getBoundingClientRect();
            var apart = box.left >= face.right || box.top >= face.bottom || box.bottom <= face.top;
            return !box.width || (apart && box.top >= 0 && box.bottom <= innerHeight + 1 && box.right <= innerWidth);
        });
})()"""


def test_the_face_uses_nothing_that_chrome_44_lacks(figure):
    folder = robot_of(figure.site).face
    script, style = ((folder / name).read_text() for name in ("face.js", "face.css"))
    assert es5(script).children()
    assert not re.search(r"fetch\(|\.includes\(|\.append\(|Object\.assign|innerHTML|\.animate\(", script)
    assert not re.search(r"grid|var\(|gap:|clamp\(|inset:|[^-]aspect-ratio|transform", style)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_face_looks_speaks_and_points_and_fits_any_screen(figure, tmp_path):
    pages, listener = Pages(figure.site, KEY, datetime.now, print), socket.create_server(("127.0.0.1", 0))
    resting = pages.displays.desk
    with served(pages, listener), chromium() as browser:
        page, errors = browser.new_page(viewport={"width": 1280, "height": 800}), []
        page.on("pageerror", errors.append)
        page.on("console", errors.append)
        page.goto(f"http://127.0.0.1:{listener.getsockname()[1]}/kiosk/{KEY}/")

        def show(name, values, test):
            pages.face.expression = FaceState(values)
            box = "function box(id) { return document.getElementById('face-' + id).getBoundingClientRect(); }"
            middle = "function middle(id) { return box(id).left + box(id).width / 2; }"
            deadline = time.monotonic() + 60
            while not page.evaluate(f"() => {{ {box} {middle} return {test}; }}"):
                assert time.monotonic() < deadline, name
            page.screenshot(path=tmp_path / f"{name}.png")

        show("left", figure.do(LookAt((1.0, 0.7, 1.4)))[-1], "middle('mouth') > middle('disc') + 20")
        ahead = figure.do(LookAt((2.0, -0.4, 1.4)))[-1]
        show("right", ahead, "middle('mouth') < middle('disc') - 5 && box('mouth').height < 12")
        speaking = {"since": time.monotonic(), "step": 100.0, "levels": [80]}
        show("speaking", {**ahead, "mouth": speaking}, "box('mouth').height > 15")
        show("smiling", figure.do(Light(0x30D060))[-1], "box('lids').width > 40")
        show(
            "waving",
            min(figure.do(Perform("wave")), key=lambda one: one["right"][1]),
            "box('right').top < box('mouth').bottom + 25",
        )
        show(
            "way",
            figure.do(PointAt((1.4, 3.8, 1.1)))[-1],
            "middle('way') > box('head').right && box('left').height < 50",
        )
        assert page.locator("#face-way").is_visible()

        words = "Good morning, and welcome to Example House. What is your name, and whom have you come to see? " * 2
        for turn, typing in enumerate((False, True), 1):
            entry = Entry("name", "Full name") if typing else None
            buttons = () if typing else resting.buttons
            pages.displays = Displays(
                replace(resting, visit=1.0, turn=turn, caption=words, entry=entry, buttons=buttons)
            )
            page.locator("body.typing" if typing else "#caption:has-text('whom')").wait_for()
            for width, height in ((1280, 800), (1920, 1080), (1024, 768), (1080, 1920)):
                page.set_viewport_size({"width": width, "height": height})
                page.evaluate("dispatchEvent(new Event('resize'))")
                page.screenshot(path=tmp_path / f"{typing}-{width}.png")
                assert page.evaluate(FITS), (typing, width)
        assert errors == []
        assert page.request.get(page.url.replace(KEY, "x" * 20) + "face").status == 403
