"""Telling hosts and staff, against real servers on loopback."""

import email
import email.policy
import re
import subprocess
import sys
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace

from aiosmtpd.controller import Controller

from deploy.office import visitor_log
from deploy.office.doctor import findings
from perception.percepts.speech import Heard

ANA = "I'm Ana Ruiz, here to see Tom Bell"


def pending(site):
    with visitor_log.opened(site) as log:
        return log.outbox.pending()


def test_a_host_is_mailed_once_the_server_is_back_and_answers_by_link(site_with, open_desk, until, free_port):
    site = site_with(f'mail = "mailto://127.0.0.1:{free_port}?from=desk@example.com"\nreply_url = "http://desk.test"')
    desk, inbox = open_desk(site), []
    desk.say(ANA)
    assert "letting Tom Bell know" in desk.say("yes")
    until(lambda: pending(site)[0].tries, desk)

    async def accept(server, session, envelope):
        inbox.append(envelope)
        return "250 OK"

    server = Controller(SimpleNamespace(handle_DATA=accept), "127.0.0.1", free_port, ready_timeout=60)
    server.start()
    try:
        until(lambda: not pending(site), desk)
    finally:
        server.stop()
    (envelope,) = inbox
    mail = email.message_from_bytes(envelope.content, policy=email.policy.default)
    assert (envelope.rcpt_tos, mail["Subject"]) == (["tom.bell@example.com"], "Ana Ruiz is at reception")
    token, now = re.search(r"http://desk.test/reply/([\w-]+)", mail.get_body().get_content())[1], desk.setup.now(desk.t)
    assert visitor_log.linked(site, token, now).answer is None
    assert not visitor_log.redeem(site, token, "coming", now + timedelta(hours=3))
    assert not visitor_log.redeem(site, token[:-1], "coming", now)
    assert visitor_log.redeem(site, token, "coming", now)
    until(lambda: "Tom Bell is on the way." in desk.moments[-1].said, desk)


def test_staff_hear_of_a_host_with_no_address_once_their_webhook_is_back(site_with, open_desk, until, web):
    desk, web.down = open_desk(site_with(f'staff = ["json://{web.place}"]')), True
    desk.say(ANA)
    assert "asking a colleague to find Tom Bell" in desk.say("yes")
    until(lambda: web.refused, desk)
    web.down = False
    until(lambda: "A visitor is waiting for Tom Bell" in [message["title"] for message in web.messages], desk)
    # He has an address, but the site has no mail server.
    assert any("no way to reach this host" in message["message"] for message in web.messages)


def test_a_rehearsal_sends_nothing(site_with, open_desk, web):
    site = site_with(f'staff = ["json://{web.place}"]')
    desk = open_desk(site, rehearsal=True)
    assert "a colleague" in desk.say("check in") + desk.say(Heard("Call a person", "kiosk"))
    assert not pending(site)
    assert not web.messages


def test_the_doctor_sends_a_test_alert_and_says_when_it_is_refused(site_with, web):
    site = site_with(f'staff = ["json://{web.place}"]')
    assert all(finding.ok for finding in findings(site))
    assert len(web.messages) == 1
    web.down = True
    assert [finding.subject for finding in findings(site) if not finding.ok] == ["staff alerts"]


def test_no_one_told_that_they_are_checked_in_is_lost_over_many_kills(site_with, open_desk, until, web):
    site = site_with()
    (site.folder / "staff.csv").write_text(f"Name,Notify\nTom Bell,json://{web.place}\n")
    script = Path(__file__).with_name("killing.py")
    run = subprocess.run([sys.executable, script, site.folder, "20"], capture_output=True, text=True, check=True)
    told = run.stdout.splitlines()
    assert len(told) >= 20
    until(lambda: not pending(site), open_desk(site))
    with visitor_log.opened(site) as log:
        assert set(told) <= {entry.visitor for entry in log.entries()}
    texts = " ".join(message["message"] for message in web.messages)
    assert [name for name in told if name not in texts] == []
