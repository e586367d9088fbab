"""Slack's incoming webhooks and Teams' workflows, each as a stand-in on this computer."""

import json
import re
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from behaviours.commands.office import CheckIn, HostUnreached
from deploy.lab.servers import certificate_in
from deploy.office import visitor_log
from deploy.office.handlers import Handlers
from deploy.office.sources import Sources
from knowledge.receiving.directory import Claim

PATHS = {"slack": "/services/T0HUSH/B0HUSH/hushhush", "teams": "/workflows/f00d/triggers/manual/paths/invoke"}


@pytest.fixture
def chat(tmp_path_factory, monkeypatch):
    """It answers as each service does, but with the statuses in `refusals` first."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            is_slack = self.path == PATHS["slack"]
            is_teams = self.path.startswith(PATHS["teams"]) and "sig=hushhush" in self.path
            status = server.refusals.pop(0) if server.refusals else 200 if is_slack else 202 if is_teams else 404
            if status < 300:
                server.cards.append(body["attachments"][0])
            answer = b"ok" if status == 200 else b"" if status == 202 else b"no_service"
            self.send_response(status)
            self.send_header("Content-Length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, *_):
            pass

    certificate, key = certificate_in(tmp_path_factory.mktemp("tls"))
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket, place = tls.wrap_socket(server.socket, server_side=True), f"127.0.0.1:{server.server_port}"
        server.cards, server.refusals = [], []
        server.addresses = {"slack": "slack://T0HUSH/B0HUSH/hushhush", "teams": f"workflows://{place}/f00d/hushhush"}
        monkeypatch.setattr("apprise.plugins.slack.NotifySlack.webhook_url", f"https://{place}/services")
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def texts(card):
    if "content" in card:
        return [block["text"] for block in card["content"]["body"] if block["type"] == "TextBlock"]
    return [card["title"], card["text"]]


def site_telling(site_with, address):
    site = site_with('reply_url = "http://127.0.0.1:8471"')
    (site.folder / "staff.csv").write_text(f"Name,Email,Notify\nTom Bell,tom.bell@example.com,{address}\n")
    return site


@pytest.mark.parametrize("service", PATHS)
def test_a_host_gets_one_message_with_a_working_link_once_the_service_is_back(
    chat, site_with, open_desk, until, service
):
    chat.refusals = [429, 503]
    desk = open_desk(site := site_telling(site_with, chat.addresses[service]))
    for words in ("I'm Ana Ruiz, here to see Tom Bell", "yes"):
        desk.say(words)
    until(lambda: chat.cards, desk)
    desk.tick(40.0)
    (card,) = chat.cards
    with visitor_log.opened(site) as log:
        link = f"http://127.0.0.1:8471/reply/{log.not_left()[0].token}"
    assert "Ana Ruiz" in texts(card)[0]
    assert texts(card)[1].endswith(link if service == "slack" else f"]({link})")


@pytest.mark.parametrize("service", PATHS)
def test_a_visitors_words_mention_nobody_and_link_nowhere(chat, site_with, open_desk, until, service):
    desk = open_desk(site := site_telling(site_with, chat.addresses[service]))
    name = "<!channel> <@U1> <at>everyone</at> [Pay](http://evil.test) <http://evil.test|Pay> Jones"
    now = desk.setup.now(desk.t)
    directory = Sources(site, now).directory
    with visitor_log.opened(site) as log:
        Handlers(site, log, lambda: directory).carry_out(CheckIn(directory.find(Claim(name, "Tom Bell"), now)), now)
    until(lambda: chat.cards, desk)
    markup = r"<[!@h]" if service == "slack" else r"(?<!\\)(<|\]\(http://evil)"
    assert [text for text in texts(chat.cards[0]) if re.search(markup, text) or "Jones" not in text] == []
    assert "entities" not in str(chat.cards)


@pytest.mark.parametrize("service", PATHS)
def test_a_revoked_address_is_reported_without_its_token(chat, site_with, open_desk, until, service):
    chat.refusals = [404]
    desk = open_desk(site_telling(site_with, chat.addresses[service]))
    for words in ("I'm Ana Ruiz, here to see Tom Bell", "yes"):
        desk.say(words)

    def reports():
        return [one for moment in desk.moments for one in moment.inputs if isinstance(one, HostUnreached)]

    until(reports, desk)
    assert "404" in reports()[0].why
    assert "hush" not in str(reports()).lower()
    assert chat.cards == []
