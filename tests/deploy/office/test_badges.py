import re
import shutil
import subprocess
from dataclasses import replace
from datetime import datetime

import cv2
import numpy as np
import pytest
from PIL import Image

from behaviours.commands.office import Alert
from deploy.lab.servers import Cups, wait_until
from deploy.office import visitor_log
from deploy.office.badges import lettering, queue
from deploy.office.badges.doctor import printer_findings
from deploy.office.badges.label import Badge, pdf_of
from deploy.office.settings import LABELS_MM
from perception.codes import CodeReader
from perception.errors import InputError
from perception.percepts.frames import Frame
from perception.percepts.objects import CodeShown
from tests.deploy.office.servers import running

pytestmark = pytest.mark.skipif(not shutil.which("pdftoppm"), reason="pdftoppm is in Debian's poppler-utils")
ANA, BO = "I'm Ana Ruiz, here to see Tom Bell", "I'm Oscar Lindqvist, here to see Priya Nair"


@pytest.fixture
def cups():
    with running(Cups) as server:
        yield server


def printing(site, **badges):
    return site.overridden({"badges": {"printer": "labels", **badges}}, site.folder / "site.toml")


def on_paper(pdf, dpi=203):
    """As the coarsest label printers have it."""
    done = subprocess.run(["pdftoppm", "-r", str(dpi), "-mono", "-png"], input=pdf, capture_output=True, check=True)
    return cv2.imdecode(np.frombuffer(done.stdout, np.uint8), cv2.IMREAD_COLOR)


def seen(picture):
    return CodeReader().see(Frame(0.0, cv2.GaussianBlur(picture, (3, 3), 0), None))


def check_in(desk, words):
    desk.say(words)
    said = desk.say("yes")
    desk.say("that's all")
    return said


def alerts(desk):
    commands = (getattr(order, "command", None) for moment in desk.moments for order in moment.orders)
    return [one.text for one in commands if isinstance(one, Alert) and "Badges" in one.text]


def inside(site):
    with visitor_log.opened(site) as log:
        return log.not_left()


def ticking(desk, condition):
    wait_until(lambda: desk.tick(0.25) and condition())


def test_a_check_in_prints_one_badge_whose_code_signs_out_its_visitor_alone(cups, site_with, open_desk):
    site = printing(site_with(), server=cups.socket, options={"CutMedia": "EndOfPage"})
    desk = open_desk(site)
    for words in (ANA, BO):
        check_in(desk, words)
    works = site.overridden({"reception": {"kinds": [{"name": "works", "title": "Works"}]}}, site.folder / "site.toml")
    plain, marked = (on_paper(queue.pdf_for(works, replace(inside(site)[0], kind=kind))) for kind in ("", "works"))
    assert marked.mean() < plain.mean()
    desk.tick(0.5)
    wait_until(lambda: len(cups.printed()) == 2)
    options = cups.printed()[0].with_suffix(".options").read_text()
    assert [word for word in ("media=Custom.62x100mm", "CutMedia=EndOfPage") if word not in options] == []
    assert "Ruiz" not in options
    (code,) = seen(on_paper(cups.printed()[0].read_bytes()))

    queue.reprint(site, inside(site)[0].id, desk.setup.now(desk.t))
    desk.tick(0.5)
    wait_until(lambda: len(cups.printed()) == 3)
    assert seen(on_paper(cups.printed()[2].read_bytes())) == [code]

    ana = inside(site)[0].id
    assert "Ana Ruiz" in desk.say(code)
    desk.say("yes")
    assert [entry.visitor for entry in inside(site)] == ["Oscar Lindqvist"]
    for stale in (code, CodeShown("0" * 12)):
        assert "Lindqvist" not in desk.say(stale)
    with pytest.raises(InputError, match="not signed in"):
        queue.reprint(site, ana, desk.setup.now(desk.t))
    assert (len(cups.printed()), len(inside(site)), alerts(desk)) == (3, 1, [])


def test_a_jam_blocks_nobody_is_reported_once_and_leaves_nothing_to_print_later(cups, site_with, open_desk):
    cups.set("jam")
    desk = open_desk(site := printing(site_with(), server=cups.socket))
    assert "checked in" in check_in(desk, ANA)
    desk.tick(0.5)
    wait_until(lambda: "disabled" in cups.run("lpstat", "-p"))
    ticking(desk, lambda: alerts(desk))
    assert "jammed" in next(printer_findings(site)).text
    desk.tick(queue.LASTS_S)
    ticking(desk, lambda: not cups.run("lpstat", "-o"))
    assert "checked in" in check_in(desk, BO)
    desk.tick(5.0)
    cups.set("print")
    cups.run("cupsenable", "labels")
    desk.tick(5.0)
    wait_until(cups.printed)
    (code,) = seen(on_paper(cups.printed()[0].read_bytes()))
    assert "Oscar Lindqvist" in desk.say(code)
    (alert,) = alerts(desk)
    assert "jammed" in alert
    assert len(cups.printed()) == 1


@pytest.mark.parametrize(("mode", "cause"), [("hang", "stuck in its queue"), ("abort", "gave up")])
def test_a_printer_that_takes_a_badge_and_prints_nothing_is_reported(cups, site_with, open_desk, mode, cause):
    cups.set(mode)
    desk = open_desk(printing(site_with(), server=cups.socket))
    check_in(desk, ANA)
    desk.tick(0.5)
    wait_until(lambda: cups.run("lpstat", "-W", "completed" if mode == "abort" else "all", "-o"))
    desk.tick(queue.STUCK_AFTER_S)
    ticking(desk, lambda: alerts(desk))
    assert cause in alerts(desk)[0]
    desk.office.close()
    wait_until(lambda: not cups.run("lpstat", "-o"))


def test_an_erased_visitors_badge_is_taken_back(cups, site_with, open_desk):
    cups.set("hang")
    desk = open_desk(site := printing(site_with(), server=cups.socket))
    check_in(desk, ANA)
    ticking(desk, lambda: cups.run("lpstat", "-o"))
    with visitor_log.opened(site) as log:
        log.erase(log.not_left())
    desk.tick(5.0)
    wait_until(lambda: not cups.run("lpstat", "-o"))


def test_a_missing_printer_or_server_is_named(cups, site_with, open_desk):
    site = printing(site_with(), server=cups.socket)
    assert next(printer_findings(site)).ok
    assert "no such printer" in next(printer_findings(printing(site, printer="other"))).text
    cups.run("cupsreject", "labels")
    assert "cupsaccept" in next(printer_findings(site)).text
    cups.stop()
    desk = open_desk(site)
    for words in (ANA, BO):
        assert "checked in" in check_in(desk, words)
        desk.tick(queue.LASTS_S + 1)
        desk.tick(5.0)
    (alert,) = alerts(desk)
    assert "CUPS is not running" in alert


@pytest.mark.parametrize("label", ["dymo-99012", "brother-dk-11234", "zebra-4x2", "a6", "25x50"])
def test_each_label_has_its_size_a_blank_edge_and_a_code_that_reads(site_with, label):
    site = printing(site_with(), label=label)
    Image.new("RGBA", (900, 40), "navy").save(site.folder / "logo.png")
    site = site.overridden({"logo": "logo.png"}, site.folder / "site.toml")
    name = "Wolfeschlegelsteinhausenbergerdorff-Featherstonehaugh " * 9
    pdf = pdf_of(site, Badge(name, name, datetime(2027, 1, 4, 9, 30), "012345678901", name, name))
    points = map(float, re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+)", pdf).groups())
    assert [at * 25.4 / 72 for at in points] == pytest.approx(LABELS_MM.get(label, (25, 50)), abs=0.1)
    paper = on_paper(pdf)
    assert seen(paper) == [CodeShown("012345678901")]
    assert min(edge.min() for edge in (paper[:16], paper[-16:], paper[:, :16], paper[:, -16:])) == 255


def test_a_name_is_printed_as_typed_or_in_latin_letters_where_no_font_has_it(monkeypatch):
    latin = [face for face in lettering._faces(True) if face.has("éЖ") and not face.has("王")][:1]
    monkeypatch.setattr(lettering, "_faces", lambda bold: latin)
    assert lettering._legible("Zoe\u0308\n<b>Жуко\u202eв</b>\0 王伟") == "Zoë <b>Жуков</b> Wang Wei"


@pytest.mark.parametrize("badges", [{"label": "dymo"}, {"label": "10x900"}, {"printer": "-x"}, {"printer": "a b"}])
def test_a_wrong_label_or_printer_is_refused(site_with, badges):
    with pytest.raises(InputError, match=f"badges.{next(iter(badges))}"):
        printing(site_with(), **badges)
