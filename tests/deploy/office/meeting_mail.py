"""Meetings as Exchange, Google Calendar and Thunderbird mail them. The shapes are theirs, and the words are made up."""

from email.message import EmailMessage

DESK = "reception@example.com"
PEOPLE = {
    "tom": ("Bell, Tom", "tom.bell@example.com"),
    "priya": ("Priya Nair", "priya.nair@example.com"),
    "ana": ("Ana Ruiz", "ana@acme.test"),
    "zoe": ("Zoë Čapek", "z.capek@acme.test"),
    "desk": ("Reception", DESK),
}
OUTLOOK_UID = "040000008200E00074C5B7101A82E00800000000A0C1D2E3F405DC01000000000000000010000000AB12"


def zone(name, offset="+0000"):
    rule = ["DTSTART:16010101T000000", f"TZOFFSETFROM:{offset}", f"TZOFFSETTO:{offset}"]
    return ["BEGIN:VTIMEZONE", f"TZID:{name}", "BEGIN:STANDARD", *rule, "END:STANDARD", "END:VTIMEZONE"]


def ics(
    start="20210104T093000",
    *more,
    method="REQUEST",
    uid=OUTLOOK_UID,
    sequence=0,
    stamp="20210101T080000Z",
    organiser="tom",
    guests=("ana", "desk"),
    room="Oak Room",
    tzid="GMT Standard Time",
    offset="+0000",
):
    def who(key):
        return 'CN="{}":mailto:{}'.format(*PEOPLE[key])

    event = [
        f"ORGANIZER;{who(organiser)}",
        *(f"ATTENDEE;ROLE=REQ-PARTICIPANT;PARTSTAT=NEEDS-ACTION;RSVP=TRUE;{who(guest)}" for guest in guests),
        "DESCRIPTION;LANGUAGE=en-GB:The takeover\\, in confidence\\n",
        f"UID:{uid}",
        f"SUMMARY;LANGUAGE=en-GB:{'Canceled: ' * (method == 'CANCEL')}The takeover",
        *([f"DTSTART;TZID={tzid}:{start}"] if start else []),
        f"DTSTAMP:{stamp}",
        f"STATUS:{'CANCELLED' if method == 'CANCEL' else 'CONFIRMED'}",
        f"SEQUENCE:{sequence}",
        f"LOCATION;LANGUAGE=en-GB:{room}",
        *(line.replace("@", f";TZID={tzid}:") for line in more),
        *("BEGIN:VALARM", "DESCRIPTION:REMINDER", "TRIGGER;RELATED=START:-PT15M", "ACTION:DISPLAY", "END:VALARM"),
    ]
    lines = ["BEGIN:VCALENDAR", f"METHOD:{method}", "VERSION:2.0", *zone(tzid, offset), "BEGIN:VEVENT", *event]
    raw = (line.encode() for line in (*lines, "END:VEVENT", "END:VCALENDAR"))
    return b"".join(b"\r\n ".join(line[at : at + 74] for at in range(0, len(line), 74)) + b"\r\n" for line in raw)


def plain(sender="tom", headers=()):
    mail = EmailMessage()
    for name, value in headers:
        mail[name] = value
    mail["From"] = '"{}" <{}>'.format(*PEOPLE[sender]) if sender in PEOPLE else sender
    mail["To"], mail["Subject"] = DESK, "The takeover"
    mail.set_content("See you then.")
    return mail


def exchange(calendar, sender="tom", headers=(), cte="base64"):
    """The calendar is the last of the alternatives, with no file name."""
    mail = plain(sender, headers)
    mail.add_alternative("<p>See you then.</p>", "html")
    mail.add_alternative(calendar, "text", "calendar", cte=cte, params={"charset": "utf-8", "method": "REQUEST"})
    return mail


def google(calendar, sender="tom"):
    """From the organiser, by way of Google, and with the calendar a second time as a file."""
    checked = (
        "mx.google.com; dkim=pass header.i=@google.com header.s=x; dkim=pass header.i=@example.com header.s=google; "
        "spf=pass (google.com: it is permitted; truly) smtp.mailfrom=tom.bell@example.com"
    )
    headers = [("Authentication-Results", checked), ("Auto-Submitted", "auto-generated")]
    mail = exchange(calendar, sender, [*headers, ("Sender", "Google Calendar <calendar-notification@google.com>")])
    mail.add_attachment(calendar, "application", "ics", filename="invite.ics")
    return mail


def thunderbird(calendar, sender="tom"):
    mail = exchange(calendar, sender, cte="8bit")
    mail.add_attachment(calendar, "application", "ics", filename="invite.ics")
    return mail


def attached(content, sender, name="meeting.ics"):
    """Forwarded as a file or, given a mail, as that."""
    mail = plain(sender)
    if isinstance(content, EmailMessage):
        mail.add_attachment(content)
    else:
        mail.add_attachment(content, "application", "octet-stream", filename=name)
    return mail
