import itertools
import shutil
import socket
from datetime import date, datetime, timedelta

import pytest

from deploy.lab.servers import PASSWORD, Dovecot
from deploy.office import doctor, mailbox
from deploy.office.erasure.steps import erase
from deploy.office.sources import Sources, expected
from deploy.site.folder import open_site
from perception import limits
from perception.errors import InputError
from perception.sources.calendars.appointment import Attendee
from perception.sources.calendars.itip import notices_in
from perception.sources.calendars.mail import Unread, calendars_in, sender_of
from perception.sources.calendars.notices import still_needed, with_added
from tests.deploy.office.meeting_mail import (
    DESK,
    OUTLOOK_UID,
    PEOPLE,
    attached,
    exchange,
    google,
    ics,
    plain,
    thunderbird,
)
from tests.deploy.office.servers import running

MONDAY = date(2021, 1, 4)
WEEKLY = "RRULE:FREQ=WEEKLY;COUNT=3;INTERVAL=1;BYDAY=MO;WKST=MO"
ANA = "4 09:30 Ana Ruiz, Bell, Tom, Oak Room"
_users = itertools.count()


@pytest.fixture(scope="module")
def dovecot():
    with running(Dovecot) as server:
        yield server


class Box:
    """A new mailbox, and a desk that reads it."""

    def __init__(self, dovecot, site):
        self._dovecot, self._user = dovecot, f"desk{next(_users)}"
        self.imap = dovecot.client(self._user)
        self.site = self.read_by(site.overridden({"office": {"appointments": []}}, site.folder / "site.toml"))

    def read_by(self, site, **more):
        login = {"server": "127.0.0.1", "port": self._dovecot.port, "user": self._user, "password": PASSWORD}
        table = {**login, "address": DESK, "certificate": str(self._dovecot.certificate), **more}
        return site.overridden({"timezone": "Europe/London", "mailbox": table}, site.folder / "site.toml")

    def receive(self, *mails, folder="INBOX", day=MONDAY):
        for mail in mails:
            self.imap.append(folder, bytes(mail), msg_time=at_eight(day))

    def started(self, site=None, day=MONDAY):
        site = site or self.site
        sources = Sources(site, at_eight(day).astimezone(site.zone))
        sources.refresh(at_eight(day).astimezone(site.zone))
        return sources

    def expects(self, site=None):
        """After a restart."""
        self.started(site)
        found = expected(site or self.site, MONDAY, MONDAY + timedelta(14))
        return [f"{one.start:%-d %H:%M} {one.visitor}, {one.host}, {one.room}" for one in found]


@pytest.fixture
def box(dovecot, site_with):
    yield (box := Box(dovecot, site_with()))
    box.imap.logout()


def at_eight(day):
    return datetime.fromisoformat(f"{day}T08:00+00:00")


def stored(site):
    return b"".join(path.read_bytes() for path in site.folder.glob("usher.sqlite*"))


@pytest.mark.parametrize("program", [exchange, google, thunderbird])
def test_an_invitation_its_update_and_its_cancellation(box, program):
    box.receive(program(ics(room="Microsoft Teams Meeting")))
    assert box.expects() == ["4 09:30 Ana Ruiz, Bell, Tom, "]
    box.receive(program(ics("20210105T140000", sequence=1, guests=("zoe", "priya", "desk"))))
    assert box.expects() == ["5 14:00 Zoë Čapek, Bell, Tom, Oak Room"]
    assert [word for word in (b"takeover", b"Ruiz") if word in stored(box.site)] == []
    box.receive(program(ics("20210105T140000", method="CANCEL", sequence=2, guests=["desk"])))
    assert box.expects() == []
    assert b"capek" not in stored(box.site)


def test_an_invited_guest_checks_in_at_the_desk_and_the_doctor_finds_the_mailbox(box, open_desk):
    today = datetime.now(box.site.zone).date()
    box.receive(exchange(ics(f"{today:%Y%m%d}T093000", guests=("zoe", "desk"))), plain("ana"), day=today)
    (found,) = (one for one in doctor.findings(box.site) if one.subject == "mailbox")
    assert found.ok
    assert "Coming appointments: 1." in found.text
    assert "own domains: 1" in found.text
    box.started(day=today)
    desk = open_desk(box.site)
    assert "Oak Room" in desk.say("I'm Zoe Capek, here to see Tom Bell") + desk.say("yes")


def test_a_series_with_a_moved_and_a_cancelled_occurrence_and_then_a_new_time(box):
    second, third = "RECURRENCE-ID@20210111T093000", "RECURRENCE-ID@20210118T000000"
    dated_uid = OUTLOOK_UID[:32] + "07E5010B" + OUTLOOK_UID[40:]
    moved = exchange(ics("20210112T110000", second, sequence=1, uid=dated_uid, guests=["desk"], room="Elm Room"))
    box.receive(
        moved, exchange(ics(None, third, method="CANCEL", sequence=1)), exchange(ics("20210104T093000", WEEKLY))
    )
    assert box.expects() == [ANA, "12 11:00 Ana Ruiz, Bell, Tom, Elm Room"]
    box.receive(exchange(ics("20210104T093000", WEEKLY, sequence=2, room="Ash Room")))
    assert box.expects() == [ANA.replace("Oak", "Ash"), "12 11:00 Ana Ruiz, Bell, Tom, Elm Room"]
    box.receive(exchange(ics("20210105T150000", WEEKLY.replace("=MO;", "=TU;"), sequence=3)))
    assert [line[:8].strip() for line in box.expects()] == ["5 15:00", "12 15:00"]
    box.receive(exchange(ics(None, method="CANCEL", sequence=4, stamp="20210102T080000Z")))
    assert box.expects() == []


def test_the_order_of_arrival_changes_nothing():
    def notices(calendar, sender="tom"):
        (text,) = calendars_in(bytes(exchange(calendar)))
        return notices_in(text, Attendee(*PEOPLE[sender]), DESK, {"example.com"}, at_eight(MONDAY))

    mails = [
        notices(ics("20210104T093000", "RRULE:FREQ=DAILY")),
        notices(ics("20210104T093000", "RRULE:FREQ=DAILY", stamp="20210101T090000Z", room="Elm Room")),
        notices(ics("20210105T120000", "RECURRENCE-ID@20210105T093000", sequence=1, room="Ash Room")),
        notices(ics(None, "RECURRENCE-ID@20210105T093000", method="CANCEL", sequence=1)),
        notices(ics(sequence=9, room="Fir Room"), "priya"),
    ]
    ends = set()
    for order in itertools.permutations(mails):
        known = []
        for mail in order:
            known = still_needed(with_added(known, mail), MONDAY)
        ends.add(frozenset(known))
    (end,) = ends
    assert [room for room in ("Oak", "Elm", "Ash", "Fir") if room in str(end)] == ["Elm"]


def test_zones_of_one_name_keep_their_own_offsets(box):
    for uid, offset in (("a", "+0200"), ("b", "-0300")):
        box.receive(exchange(ics(uid=uid, tzid="Customized Time Zone", offset=offset)))
    assert [line[:7] for line in box.expects()] == ["4 07:30", "4 12:30"]


def test_a_visitors_own_meeting_is_forwarded_in_each_way(box):
    def theirs(day, **more):
        return ics(f"202101{day:02}T093000", uid=f"u{day}", organiser="ana", **{"guests": ["tom"], **more})

    outlook = [("Sender", "Tom Bell <tom.bell@example.com>"), ("X-MS-Exchange-Organization-AuthAs", "Internal")]
    box.receive(
        exchange(theirs(4, guests=["desk"]), "ana", outlook),
        attached(theirs(5), "priya"),
        attached(exchange(theirs(6), "ana"), "tom"),
        attached(bytes(exchange(theirs(7), "ana")), "tom", "meeting.eml"),
        exchange(theirs(8), "ana"),
    )
    box.started()
    found = expected(box.site, MONDAY, date.max - timedelta(9))
    assert [(one.start.day, one.visitor, one.host_email) for one in found] == [
        (day, "Ana Ruiz", "tom.bell@example.com") for day in (4, 5, 6, 7)
    ]
    box.receive(attached(theirs(5, method="CANCEL", sequence=1), "priya"))
    assert len(box.expects()) == 3


def test_only_its_organiser_changes_a_meeting_here_or_in_another_source(box):
    (box.site.folder / "export.ics").write_bytes(ics("20210106T100000", uid="exported"))
    site = box.site.overridden({"office": {"appointments": ["export.ics"]}}, box.site.folder / "site.toml")
    box.receive(exchange(ics()))
    for uid, sender, organiser in itertools.product((OUTLOOK_UID, "exported"), ("priya", "ana"), ("tom", "priya")):
        box.receive(exchange(ics(method="CANCEL", uid=uid, sequence=9, organiser=organiser), sender))
    box.receive(exchange(ics("20210104T170000", sequence=9), "priya"), exchange(ics(method="REPLY", sequence=9)))
    assert box.expects(site) == [ANA, "6 10:00 Ana Ruiz, Bell, Tom, Oak Room"]
    box.receive(exchange(ics("20210107T100000", uid="exported", sequence=1)))
    assert box.expects(site) == [ANA, "7 10:00 Ana Ruiz, Bell, Tom, Oak Room"]
    box.receive(exchange(ics(None, method="CANCEL", uid="exported", sequence=1)))
    assert box.expects(site) == [ANA]


TOM, RESULTS, MARK = "From: tom@example.com\n", "Authentication-Results: ", "X-MS-Exchange-Organization-AuthAs: "


@pytest.mark.parametrize(
    ("headers", "outcome"),
    [
        ("From: Tom <TOM@Example.COM>", None),
        ('From: "tom@example.com" <eve@evil.test>', Unread.OUTSIDE),
        ("From: tom@example.com.evil.test", Unread.OUTSIDE),
        ("From: tom@notexample.com", Unread.OUTSIDE),
        ("From: eve@evil.test\nReply-To: tom@example.com\nSender: tom@example.com", Unread.OUTSIDE),
        (f"{TOM}From: eve@evil.test", Unread.OUTSIDE),
        ("From: tom@example.com, eve@evil.test", Unread.OUTSIDE),
        ("Subject: nobody", Unread.OUTSIDE),
        (f"{TOM}Content-Type: multipart/report; boundary=x", Unread.AUTOMATIC),
        (f"{TOM}{RESULTS}mx; dmarc=pass (p=none) header.from=example.com", None),
        (f"{TOM}{RESULTS}mx; auth=pass smtp.auth=tom", None),
        (f"{TOM}{RESULTS}mx; dmarc=none\n{RESULTS}mx; dkim=pass header.d=mail.example.com", None),
        (
            f"{TOM}{RESULTS}dkim=none (not signed) header.d=none;dmarc=none header.from=example.com\n{MARK}Internal",
            None,
        ),
        (f"{TOM}{RESULTS}mx; spf=softfail smtp.mailfrom=tom@example.com", Unread.UNCONFIRMED),
        (f"{TOM}{RESULTS}mx; spf=pass smtp.mailfrom=e@evil.test; dkim=pass header.d=evil.test", Unread.UNCONFIRMED),
        (f"{TOM}{RESULTS}mx; dmarc=fail\n{RESULTS}mx; dmarc=pass header.from=example.com", Unread.UNCONFIRMED),
        (f"{TOM}{RESULTS}mx; spf=none\n{RESULTS}evil; dmarc=pass header.from=example.com", Unread.UNCONFIRMED),
        (f"{TOM}{RESULTS}mx; spf=none (a;dkim=pass header.d=example.com )\n{MARK}Internal", Unread.UNCONFIRMED),
        (f"{TOM}{MARK}Anonymous", Unread.UNCONFIRMED),
    ],
)
def test_who_is_believed(headers, outcome):
    found = sender_of(headers.encode(), {"example.com"})
    assert found == outcome if outcome else found.mail == "tom@example.com"


def test_bad_mail_costs_only_itself_and_staff_hear_of_a_colleagues(box, monkeypatch):
    monkeypatch.setattr(limits, "MAIL", limits.Limit(limits.MB))
    large, too_large = plain(), exchange(ics(uid="large"))
    large.add_attachment(bytes(400_000), "application", "pdf", filename="plan.pdf")
    large.add_attachment(ics(), "text", "calendar")
    too_large.add_attachment(bytes(limits.MB), "application", "pdf")
    winmail = plain()
    winmail.add_attachment(b"x\x9f>\x22IPM.Microsoft Schedule.MtgReq", "application", "ms-tnef")
    forged = [("Authentication-Results", "mx; dmarc=fail header.from=example.com")]
    box.receive(
        b"\xff\xfe not a mail",
        b"From: tom.bell@example.com\r\nContent-Type: multipart/mixed; boundary=\r\n\r\n--\r\n",
        exchange(ics(uid="cut")[:-30]),
        exchange(ics("20210104T100000", "CLASS:PRIVATE", uid="private", guests=["zoe"])),
        exchange(ics("20210104T100000", "RRULE:FREQ=SECONDLY", uid="often")),
        exchange(ics(uid="forged", guests=["zoe"]), headers=forged),
        *(plain(headers=forged), too_large, winmail, large),
    )
    trouble = box.started().trouble
    causes = ("cannot be read", "could not confirm", "too large", "winmail.dat", "more often")
    assert [cause for cause in causes if cause not in trouble] == []
    assert trouble.count("could not confirm") == 1
    assert box.expects() == [ANA]
    assert b"capek" not in stored(box.site)


def test_two_desks_share_a_mailbox_and_a_restored_folder_is_read_again(box, tmp_path_factory, monkeypatch):
    box.imap.create_folder("Besuche ü")
    shutil.copytree(box.site.folder, other := tmp_path_factory.mktemp("other"), dirs_exist_ok=True)
    second = open_site(other).overridden({"office": {"appointments": []}}, other / "site.toml")
    desks = [box.read_by(site, folder="Besuche ü") for site in (box.site, second)]
    box.receive(plain(), plain(), exchange(ics()), folder="Besuche ü")
    assert [box.expects(site) for site in desks] == [[ANA], [ANA]]
    with box._dovecot.client(box._user) as imap:
        imap.select_folder("Besuche ü", readonly=True)
        assert len(imap.search("UNSEEN")) == 3
    box.imap.delete_folder("Besuche ü")
    assert "mailbox.folder" in box.started(desks[0]).trouble
    box.imap.create_folder("Besuche ü")
    box.receive(exchange(ics("20210105T093000", uid="new")), exchange(ics()), folder="Besuche ü")
    assert box.expects(desks[0]) == [ANA, ANA.replace("4 ", "5 ")]


def test_a_full_mailbox_is_read_a_part_at_a_time(box):
    box.receive(plain(), plain(), exchange(ics()))
    first = mailbox.read_mailbox(box.site, mailbox.Position(), most=2)
    rest = mailbox.read_mailbox(box.site, first.position, most=2)
    assert [(one.is_complete, len(one.notices)) for one in (first, rest)] == [(False, 0), (True, 1)]
    assert mailbox.read_mailbox(box.site, rest.position).notices == []


def test_an_erased_guest_stays_erased_and_a_past_one_is_forgotten(box):
    box.receive(exchange(ics(guests=("ana", "zoe", "desk"))))
    box.started()
    box.receive(exchange(ics("20210106T093000", uid="unread")))
    assert "delete any mail" in str(erase(box.site, "Ana Ruiz", MONDAY).notes)
    assert b"Ruiz" not in stored(box.site)
    afresh = box.read_by(box.site, domains=["example.com", "example.org"])
    assert box.expects(afresh) == ["4 09:30 Zoë Čapek, Bell, Tom, Oak Room"]
    assert [word for word in (b"Ruiz", b"ana@") if word in stored(box.site)] == []
    box.started(afresh, MONDAY + timedelta(400))
    assert len(box.expects(afresh)) == 1
    box.receive(plain(), day=MONDAY + timedelta(3))
    box.started(afresh, MONDAY + timedelta(3))
    assert b"capek" not in stored(box.site)


def test_a_mailbox_that_fails_is_named_without_its_password_and_loses_nothing(box, dovecot):
    box.receive(exchange(ics()))
    assert box.expects(box.read_by(box.site, security="starttls", port=dovecot.plain_port)) == [ANA]
    for wrong, cause in (
        ({"password": "hush hush"}, "refused the user or the password"),
        ({"password": ""}, "no login"),
        ({"certificate": ""}, "certificate is not trusted"),
        ({"certificate": "", "security": "starttls", "port": dovecot.plain_port}, "certificate is not trusted"),
        ({"server": "localhost"}, "for another name"),
        ({"certificate": "staff.csv"}, "not a certificate"),
        ({"port": dovecot.plain_port}, "no encrypted connection"),
    ):
        sources = box.started(box.read_by(box.site, **wrong))
        assert cause in sources.trouble
        assert "hush" not in sources.trouble
        assert [one.visitor for one in sources.directory.appointments] == ["Ana Ruiz"]


def test_a_silent_mailbox_holds_up_no_other_source(box, monkeypatch):
    monkeypatch.setattr("deploy.office.sources.FIRST_WAIT_S", 0.0)
    monkeypatch.setattr(mailbox, "ANSWER_S", 600.0)
    site = box.site.overridden({"office": {"appointments": "export.ics"}}, box.site.folder / "site.toml")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        sources = Sources(box.read_by(site, port=silent.getsockname()[1]), now := at_eight(MONDAY))
        (site.folder / "export.ics").write_bytes(ics())
        sources.refresh(now, patiently=False)
    assert [one.visitor for one in sources.directory.appointments] == ["Ana Ruiz"]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"server": "imaps://desk:hush@imap.example.com"}, "only its name"),
        ({"user": "desk@gmail.com"}, "anyone can have an address"),
        ({"user": "desk"}, "mailbox.address"),
        ({"security": "none"}, "in the clear"),
        ({"password": ["hush"]}, "mailbox.password"),
        ({"domains": ["*.example.com"]}, "subdomain"),
    ],
)
def test_unsafe_settings_are_refused(site_with, wrong, cause):
    site, table = site_with(), {"server": "imap.example.com", "user": DESK, "password": "hush", **wrong}
    with pytest.raises(InputError, match=cause) as refusal:
        site.overridden({"mailbox": table}, site.folder / "site.toml")
    assert "hush" not in str(refusal.value)
