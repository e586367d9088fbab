import email.policy
import json
import shutil
import socket
import threading
import time
from contextlib import ExitStack, closing
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from deploy.office.text_desk import TextDesk
from deploy.site.folder import EXAMPLE, open_site


@pytest.fixture
def site_with(tmp_path):
    """A copy of the example site, with more lines under [office]."""

    def make(office=""):
        shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True, copy_function=shutil.copy)
        toml = tmp_path / "site.toml"
        toml.write_text(toml.read_text().replace("[office]\n", f"[office]\n{office}\n"))
        return open_site(tmp_path)

    return make


@pytest.fixture
def open_desk(site_with):
    with ExitStack() as stack:

        def open_(site=None, *, rehearsal=False):
            site = site or site_with()
            began = datetime.now(site.zone).replace(hour=9, minute=25, second=0)
            desk = stack.enter_context(closing(TextDesk(site, began, rehearsal=rehearsal)))
            desk.tick()
            opened.append(desk)
            return desk

        opened = []
        yield open_
        assert not [fault for desk in opened for moment in desk.moments for fault in moment.faults]


@pytest.fixture
def until():
    def wait(condition, desk):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline
            desk.tick(0.5)
            time.sleep(0.05)

    return wait


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def web():
    """A webhook receiver that also serves `calendar`. While `down`, it answers with `refusal`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if server.down:
                server.refused += 1
            elif body.endswith(b"}"):
                server.messages.append(json.loads(body))
            self.do_GET()

        def do_GET(self):
            self.send_response(server.refusal if server.down else 200)
            self.end_headers()
            self.wfile.write(server.calendar)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.down, server.refused, server.messages, server.calendar = False, 0, [], b""
        server.refusal = 503
        server.place = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


class MailServer:
    """`refuse(address)` gives the answer to RCPT, and `on_data(server)` may stand in for the answer to DATA."""

    def __init__(self, port):
        self.address = f"mailto://127.0.0.1:{port}?from=desk@example.com"
        self.port, self.envelopes, self.logins = port, [], []
        self.refuse, self.on_data = lambda address: None, None

    def to(self, address):
        found = [envelope.content for envelope in self.envelopes if envelope.rcpt_tos == [address]]
        return [email.message_from_bytes(content, policy=email.policy.default) for content in found]

    def subjects(self, address):
        return [mail["Subject"] for mail in self.to(address)]

    def authenticate(self, server, session, envelope, mechanism, login):
        self.logins.append((login.login.decode(), login.password.decode()))
        return AuthResult(success=login.login != b"stranger", handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if not (refusal := self.refuse(address)):
            envelope.rcpt_tos.append(address)
        return refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.envelopes.append(envelope)
        return (self.on_data and await self.on_data(server)) or "250 OK"


@pytest.fixture
def mail(free_port):
    server = MailServer(free_port)
    options = {"authenticator": server.authenticate, "auth_require_tls": False, "server_hostname": "mail.test"}
    controller = Controller(server, "127.0.0.1", free_port, ready_timeout=60, **options)
    controller.start()
    yield server
    controller.stop()
