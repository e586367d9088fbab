import socket
from contextlib import closing
from datetime import UTC, datetime
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest

from deploy.office.text_desk import TextDesk
from deploy.runtime.service import Service
from deploy.services.kiosk.display import Captioner
from deploy.services.kiosk.pages import Pages
from deploy.services.kiosk.worker import served
from deploy.site.folder import open_site
from deploy.site.template import write_site

KEY = "k" * 20
MONDAY = datetime(2027, 1, 4, 9, 0, tzinfo=UTC)


class Desk(Service):
    """The real tree, office and kiosk server, on a clock that the test moves."""

    def __init__(self, site):
        self.site, self.text_desk, self.captioner = site, TextDesk(site, MONDAY, rehearsal=True), Captioner(site)
        self.sent = []
        self.pages = Pages(site, KEY, lambda: self.text_desk.setup.now(self.text_desk.t), self._take)
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.origin = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        self.path = f"/kiosk/{KEY}/"
        self.text_desk.loop.services = [*self.text_desk.loop.services, self]
        self.run(0.2)

    def _take(self, message):
        self.sent.append(message)
        self.text_desk.lobby.inputs.append(message)

    def follow(self, moment):
        self.captioner.follow(moment)
        self.pages.display = self.captioner.display

    def run(self, seconds):
        for _ in range(round(seconds / 0.05)):
            self.text_desk.tick()
        return self.captioner.display

    def fetch(self, path, form=None, **headers):
        body = None if form is None else urlencode(form).encode()
        try:
            response = urlopen(Request(self.origin + path, body, headers), timeout=60)
        except HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read().decode()

    def say(self, text):
        assert self.fetch(self.path + "say", {"turn": self.captioner.display.turn, "text": text})[0] == 204
        return self.run(1.0)


@pytest.fixture
def desk(tmp_path):
    write_site(tmp_path / "site")
    with closing((made := Desk(open_site(tmp_path / "site"))).text_desk), served(made.pages, made.listener):
        yield made
