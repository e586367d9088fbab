import json
import socket
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest

from deploy.office import visitor_log
from deploy.office.text_desk import TextDesk
from deploy.runtime.service import Service
from deploy.services.kiosk.display import Captioners
from deploy.services.kiosk.pages import Pages
from deploy.services.kiosk.worker import served
from deploy.site.folder import EXAMPLE, open_site

KEY = "k" * 20
MONDAY = datetime(2027, 1, 4, 9, 0, tzinfo=UTC)
LANGUAGES = 'languages = ["en", "de", "fr"]\n'
AGREEMENT = """
[reception.agreement]
title = { en = "Visitor rules", de = "Besucherordnung" }
text = "Wear your badge, and stay with your host. Take no <b>photographs</b>."
version = "2027-a"
"""
KINDS = """
[[reception.kinds]]
name = "meeting"
title = { en = "Meeting", de = "Besprechung", fr = "Réunion" }
fields = [{ name = "company" }]

[[reception.kinds]]
name = "works"
title = { en = "Building work", de = "Bauarbeiten", fr = "Travaux" }
fields = [{ name = "company", required = true }, { name = "car" }, { name = "permit", label = "Permit number" }]
"""


class Screen:
    """A page, as the server knows it. One with no name is the robot's own."""

    def __init__(self, desk, name=""):
        self.desk, self.name, self.query = desk, name, f"?page={name}&screen=own" if name else ""

    @property
    def display(self):
        return self.desk.pages.displays.of(self.name)

    @property
    def text(self):
        """All that the server sends it."""
        return json.dumps(json.loads(self.desk.fetch(f"{self.desk.path}display{self.query}")[1]), ensure_ascii=False)

    def post(self, path, **form):
        return self.desk.fetch(self.desk.path + path + self.query, form)

    def say(self, text, field=""):
        assert self.post("say", turn=self.display.turn, field=field, text=text) == (204, "")
        self.desk.run(0.6)
        return self.display

    def press(self, *labels):
        for label in labels:
            offered = {button.label: button.name for button in self.display.buttons}
            offered |= dict.fromkeys(("Back", "Cancel") if self.display.in_errand else (), "")
            self.say(label, "kind" if offered[label] == "kind" else "")
        return self.display

    def fill(self, *texts):
        for text in texts:
            self.say(text, self.display.entry.field)
        return self.display

    def to_read_back(self, name="Nora Quill", host="Tom Bell"):
        self.press("Check in")
        return self.fill(name, host)


class Desk(Screen, Service):
    """The real tree, office and kiosk server, on a clock that the test moves."""

    def __init__(self, site):
        super().__init__(self)
        self.pages = Pages(site, KEY, lambda: self.text_desk.setup.now(self.text_desk.t), self._take)
        self.site, self.text_desk, self.captioners = site, TextDesk(site, MONDAY, rehearsal=True), Captioners(site)
        self.sent = []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.origin = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.path = f"/kiosk/{KEY}/"
        self.text_desk.loop.services = [*self.text_desk.loop.services, self]
        self.run(0.2)

    def _take(self, message):
        self.sent.append(message)
        self.text_desk.lobby.inputs.append(message)

    def follow(self, moment):
        assert not moment.faults
        if self.captioners.follow(moment):
            self.pages.displays = self.captioners.displays

    def run(self, seconds):
        step = 0.05 if seconds <= 1 else 0.25
        for _ in range(round(seconds / step)):
            self.text_desk.tick(step)
        return self.display

    def fetch(self, path, form=None, **headers):
        body = None if form is None else urlencode(form).encode()
        try:
            response = urlopen(Request(self.origin + path, body, headers), timeout=60)
        except HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read().decode(errors="replace")

    @property
    def logged(self):
        with visitor_log.opened(self.site) as log:
            return log.entries()

    @property
    def alerts(self):
        commands = (getattr(order, "command", None) for moment in self.text_desk.moments for order in moment.orders)
        return [command for command in commands if type(command).__name__ == "Alert"]


@pytest.fixture
def desk_with(tmp_path):
    """The example site, with more settings above and below its own."""
    with ExitStack() as stack:

        def make(above="", below=""):
            for name in ("staff.csv", "appointments.ics"):
                if not (tmp_path / name).exists():
                    (tmp_path / name).write_bytes((EXAMPLE / name).read_bytes())
            (tmp_path / "site.toml").write_text(above + (EXAMPLE / "site.toml").read_text() + below)
            made = Desk(open_site(tmp_path))
            stack.enter_context(closing(made.text_desk))
            stack.enter_context(served(made.pages, made.listener))
            return made

        yield make


@pytest.fixture
def desk(desk_with):
    return desk_with()
