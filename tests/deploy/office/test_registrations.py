from dataclasses import replace
from datetime import datetime, timedelta

import cv2
import numpy as np
import pytest
from icalendar import Calendar

from behaviours.commands.office import HostUnreached, OfficeTrouble
from deploy.office import by_hand, doctor, registrations, today
from deploy.office.erasure.steps import erase
from deploy.office.registrations import Booking, Guest
from deploy.office.sources import Sources, expected
from deploy.office.survey import next_appointment
from perception.codes import CodeReader
from perception.errors import FormError
from perception.percepts.frames import Frame
from tests.perception.sources.calendars.test_calendar import calendar

KATE, BO = Guest("Kate Brown", "kbrown@acme.test", "Acme"), Guest("Bo Lindqvist", "bo@acme.test")
TOM = 'ORGANIZER;CN="Bell, Tom":mailto:tom.bell@example.com'


def at(site, hour, days=0):
    return datetime.now(site.zone).replace(hour=hour, minute=0, second=0, microsecond=0) + timedelta(days)


def changed(site, **tables):
    return site.overridden(tables, site.folder / "site.toml")


def part(mail, kind):
    return next(one for one in mail.walk() if one.get_content_type() == kind)


def entry(mail):
    method = part(mail, "text/calendar").get_param("method")
    whole = Calendar.from_ical(part(mail, "text/calendar").get_content())
    assert whole["METHOD"] == method
    return method, whole.events[0]


def code_in(mail):
    picture = cv2.imdecode(np.frombuffer(part(mail, "image/png").get_content(), np.uint8), cv2.IMREAD_COLOR)
    (code,) = CodeReader().see(Frame(0.0, picture, None))
    return code


def names(site, days=0):
    day = at(site, 9, days).date()
    return [one.visitor for one in expected(site, day, day) if one.booking]


def test_a_group_is_invited_changed_and_cancelled_and_the_mailed_code_checks_in(site_with, mail, open_desk, until):
    site = site_with(f'mail = "{mail.address}"\naddress = "1 High Street"\ndirections = "By the bank."')
    desk, now = open_desk(site), at(site, 9)
    booked = registrations.register(site, Booking((KATE, BO), "Tom Bell", at(site, 10, 1), room="Oak Room"), now)
    until(lambda: len(mail.envelopes) == 2, desk)
    (first,) = mail.to(KATE.email)
    for kind in ("text/plain", "text/html"):
        text = part(first, kind).get_content()
        assert [word for word in ("Tom Bell", "Oak Room", "1 High Street", "By the bank.") if word not in text] == []
        assert "Lindqvist" not in text
    assert f"cid:{part(first, 'image/png')['Content-ID'].strip('<>')}" in part(first, "text/html").get_content()
    method, event = entry(first)
    assert (method, event.start, str(event["ORGANIZER"])) == ("REQUEST", booked.start, "mailto:desk@example.com")
    assert "can't find that code" in desk.say(code_in(first))
    desk.say("cancel")

    kate = booked.guests[0]
    registrations.change(site, registrations.booking(site, booked.id), now)
    registrations.change(site, replace(booked, guests=(kate,), start=at(site, 10)), now)
    until(lambda: len(mail.envelopes) == 4, desk)
    (_, update), (_, cancellation) = mail.to(KATE.email), mail.to(BO.email)
    assert (entry(update)[1].uid, entry(update)[1].sequence, update["Subject"][:7]) == (event.uid, 1, "Changed")
    assert entry(cancellation)[0] == "CANCEL"
    assert "image/png" not in [one.get_content_type() for one in cancellation.walk()]
    assert (names(site), names(site, 1)) == (["Kate Brown"], [])
    desk.tick(3.0)
    assert "Kate Brown, to see Tom Bell" in desk.say(code_in(update))

    registrations.change(site, replace(booked, guests=(replace(kate, email="kate@acme.test"),)), now)
    registrations.cancel(site, booked.id, now)
    until(lambda: len(mail.envelopes) == 6, desk)
    assert [entry(mail.to(address)[-1])[0] for address in (KATE.email, "kate@acme.test")] == ["CANCEL"] * 2
    assert registrations.booking(site, booked.id) is None
    with pytest.raises(FormError, match="cancelled"):
        registrations.change(site, booked, now)


def test_what_was_typed_stays_text_in_the_visitors_language(site_with, mail, open_desk, until):
    site = changed(site_with(f'mail = "{mail.address}"'), languages=["en", "de"])
    guest = Guest('<b>Zoë</b> {host} {{7*7}} "x";\r\nBcc: eve', "zoe@acme.test")
    message = "<script>\r\nEND:VEVENT\r\nMETHOD:CANCEL"
    registrations.register(
        site, Booking((guest,), "Tom Bell", at(site, 10), message=message, language="de"), at(site, 9)
    )
    until(lambda: mail.envelopes, open_desk(site))
    (sent,) = mail.to(guest.email)
    html, (method, event) = part(sent, "text/html").get_content(), entry(sent)
    assert (sent["Subject"], sent["Bcc"], method) == ("Ihr Besuch bei Example House", None, "REQUEST")
    assert "&lt;b&gt;Zoë&lt;/b&gt; {host} {{7*7}}" in html
    assert "<script" not in html
    assert "END:VEVENT" in event["DESCRIPTION"]


def test_staff_hear_of_a_refused_invitation_until_its_address_is_corrected(site_with, mail, open_desk, until):
    mail.refuse = lambda address: "550 no such user" if address == KATE.email else None
    desk = open_desk(site := site_with(f'mail = "{mail.address}"'))
    booked = registrations.register(site, Booking((KATE,), "Tom Bell", at(site, 10)), at(site, 9))

    def inputs(kind):
        return [one for moment in desk.moments for one in moment.inputs if isinstance(one, kind)]

    until(lambda: "invitation" in str(inputs(OfficeTrouble)), desk)
    assert "550" in registrations.delivery_of(site, booked.id)[booked.guests[0].id]
    assert (inputs(HostUnreached), "Brown" in str(inputs(OfficeTrouble))) == ([], False)
    registrations.change(site, replace(booked, guests=(replace(booked.guests[0], email=BO.email),)), at(site, 9))
    until(lambda: set(registrations.delivery_of(site, booked.id).values()) == {"sent"}, desk)
    desk.tick(1.0)
    assert inputs(OfficeTrouble)[-1].text == ""


def test_each_wrong_field_gets_its_message_and_nothing_is_stored(site_with):
    site = site_with()
    guests = KATE, Guest("brown, kate", "a@b.test, c@d.test"), Guest(" ", company="x" * 200)
    with pytest.raises(FormError) as refusal:
        registrations.register(site, Booking(guests, "Nobody", at(site, 9, -2), 0, language="fi"), at(site, 9))
    wrong = "host start minutes language guests.1.name guests.1.email guests.2.name guests.2.company"
    assert list(refusal.value.fields) == wrong.split()
    registrations.register(site, once := Booking((KATE,), "tom.bell@example.com", at(site, 10)), at(site, 9))
    with pytest.raises(FormError, match="already registered"):
        registrations.register(site, once, at(site, 9))
    assert names(site) == ["Kate Brown"]


@pytest.mark.parametrize(
    ("text", "guests"),
    [
        ("Kate Brown <kbrown@acme.test>, Acme\n\nBo Lindqvist, BO@acme.test", (KATE, BO)),
        ("Kate Brown\tkbrown@acme.test\tAcme\r\nBo Lindqvist;bo@acme.test;", (KATE, BO)),
        ('"Li, Bo" <li@acme.test>; Bo Lindqvist <bo@acme.test>', (Guest("Li, Bo", "li@acme.test"), BO)),
        ("ana.ruiz@acme.test, kb@acme.test", (Guest("Ana Ruiz", "ana.ruiz@acme.test"), Guest("", "kb@acme.test"))),
        ("Company\tLast name\tFirst name\tDiet\tE-mail\nAcme\tBrown\tKate\tVegan\tkbrown@acme.test", (KATE,)),
        ("Name;Vorname;E-Mail\nLindqvist;Bo;bo@acme.test\n;;", (BO,)),
        ('Name,Email\n"Li, Bo",li@@acme', (Guest("Li, Bo", "li@@acme"),)),
        ("Kate Brown, Acme", (replace(KATE, email=""),)),
    ],
)
def test_a_pasted_list_is_read(text, guests):
    assert registrations.guests_in(text) == guests


def test_a_name_typed_by_staff_finds_its_appointment_and_is_not_checked_in_twice(site_with):
    site = site_with('mail = "mailto://127.0.0.1:9?from=desk@example.com"')
    now, guest = at(site, 9), Guest("Seán O'Hara", "", "Acme")
    booked = registrations.register(site, Booking((guest,), "Tom Bell", at(site, 10), room="Oak Room"), now)
    by_hand.check_in(site, by_hand.Arrival("sean o'hara", "Tom Bell"), "rita", now)
    with pytest.raises(FormError) as refusal:
        by_hand.check_in(site, by_hand.Arrival("Seán O\u2019Hara", "Tom Bell"), "rita", now)
    assert "already checked in" in refusal.value.fields["visitor"]
    (visit,) = today.day_of(site, now, "", 9, 9).waiting.shown
    assert (visit.due, visit.room, visit.company) == (booked.start, "Oak Room", "Acme")


def test_an_erasure_takes_the_registration_and_its_unsent_mail_and_allows_a_new_one(site_with):
    site = site_with('mail = "mailto://127.0.0.1:9?from=desk@example.com"')
    booked = registrations.register(site, Booking((KATE, BO), "Tom Bell", at(site, 10)), at(site, 9))
    Sources(site, at(site, 9))
    assert erase(site, "kate brown", at(site, 9).date()).found
    stored = b"".join(path.read_bytes() for path in site.folder.glob("usher.sqlite*"))
    assert [word for word in (b"Brown", b"kbrown", b"Lindqvist") if word in stored] == [b"Lindqvist"]
    registrations.register(site, replace(booked, guests=(KATE,)), at(site, 9))
    assert "Kate Brown" in Sources(site, at(site, 9)).directory.spoken_names()[0]


def test_one_meeting_in_several_sources_is_one_and_a_broken_source_loses_no_other(site_with, web):
    site = site_with()
    start, now = at(site, 10), at(site, 9)
    guests = ["ATTENDEE:mailto:kbrown@acme.test", "ATTENDEE;CN=Bo Lindqvist:mailto:bo@acme.test"]
    web.calendar = calendar([f"DTSTART:{start:%Y%m%dT%H%M%S}", TOM, *guests, "LOCATION:Oak Room"])
    rows = [("Lindqvist, Bo", "Tom Bell", ""), ("Bo Lindqvist", "Priya Nair", ""), ("Bo Lindqvist", "Tom Bell", 15)]
    table = "".join(f'"{who}",{host},{start:%Y-%m-%d} {hour or 10}:00,Nordic\n' for who, host, hour in rows)
    (site.folder / "visits.csv").write_text(f"Visitor,Host,Start,Company\n{table}")
    site = changed(site, office={"appointments": ["missing.ics", f"http://{web.place}/hush", "visits.csv"]})
    registrations.register(site, Booking((KATE,), "Tom Bell", start), now)

    def known(sources):
        return sorted((x.visitor, x.start.hour, x.room, x.company) for x in sources.directory.appointments)

    all_of_them = [
        ("Bo Lindqvist", 10, "", "Nordic"),
        ("Bo Lindqvist", 10, "Oak Room", "Nordic"),
        ("Bo Lindqvist", 15, "", "Nordic"),
        ("Kate Brown", 10, "Oak Room", "Acme"),
    ]
    assert known(Sources(site, now)) == all_of_them
    web.down = True
    sources = Sources(site, now)
    assert known(sources) == all_of_them
    faults = [one.text for one in doctor.findings(site) if not one.ok]
    for said in (sources.trouble, str(faults)):
        assert ("missing.ics" in said, "number 2 of" in said, "hush" in said) == (True, True, False)
    assert next_appointment(site, "Kate Brown", None, now.date(), only_then=True).booking
    assert len(known(Sources(changed(site, office={"appointments": "visits.csv"}), now))) == 4
    assert "Oak Room" not in str(expected(site, now.date(), now.date()))
