"""A visitor's invitation: its mail, its QR code and its calendar entry, and likewise a change or a cancellation."""

import io
import json
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from babel.dates import format_date
from PIL import Image, ImageDraw, ImageFont, ImageOps

from behaviours.languages.texts import written
from deploy.office import delivery
from deploy.office.mail import Letter
from deploy.office.settings import OfficeSettings
from deploy.site.folder import Site
from deploy.site.logo import logo_of
from knowledge.receiving.directory import code_of
from knowledge.receiving.outbox import Message, Outbox
from knowledge.receiving.registrations import Register, Registration
from perception.errors import InputError

LOGO_PX = 220, 48
AHEAD_S = 2 * 366 * 86_400


@dataclass(frozen=True)
class _Words:
    """All that an invitation says, in the visitor's language."""

    language: str
    site: str
    title: str
    greeting: str
    news: str
    message: str
    facts: list[tuple[str, str]]
    code_is: str
    code: str
    use_code: str
    getting_here: str
    directions: str
    entry: str

    @property
    def text(self) -> str:
        code = self.code and f"{self.code_is}: {self.code}\n{self.use_code}"
        directions = self.directions and f"{self.getting_here}\n{self.directions}"
        facts = "\n".join(f"{name}: {value}" for name, value in self.facts)
        return "\n\n".join(filter(None, (self.greeting, self.news, self.message, facts, code, directions)))


def message_for(site: Site, one: Registration, now: datetime, *, is_change: bool = False) -> Message:
    """It takes the place of an earlier one that has not gone, and lapses when the visit ends."""
    words, details = _words(site, one, is_change), json.dumps([asdict(one), is_change])
    until = max(one.end, now.timestamp() + 3600)
    return Message(
        one.email,
        words.title,
        words.text,
        now.timestamp(),
        subject=one.subject,
        host=one.host,
        until=until,
        details=details,
    )


def illustrated(letter: Letter, message: Message, site: Site) -> Letter:
    """The letter for a `message_for`, with all that does not have to wait in the outbox."""
    from jinja2 import Template

    fields, is_change = json.loads(message.details)
    words = _words(site, one := Registration(**fields), is_change)
    pictures, size = {"code.png": _png(_code(words.code.replace(" ", "")))} if words.code else {}, None
    if logo := logo_of(site):
        size, pictures["logo.png"] = ImageOps.contain(logo, LOGO_PX).size, _png(logo)
    template = Template(Path(__file__).with_name("invitation.html").read_text("utf-8"), autoescape=True)
    html = template.render(asdict(words), logo=size, colour=site.settings.colour)
    return replace(letter, text=words.text, html=html, pictures=pictures, calendar=_entry(site, one, words))


def refused(register: Register, outbox: Outbox, site: Site, now: float) -> list[str]:
    """For staff: the coming visits whose invitation was refused for good. It names no visitor."""
    refusals, office = outbox.refusals(), site.table(OfficeSettings)
    troubles = (
        f"An invitation to the visit to {one.host} on {one.appointment(site.zone).start:%Y-%m-%d at %H:%M} "
        "was refused by the mail server. Correct the visitor's address."
        for one in (register.between(now, now + AHEAD_S) if refusals else ())
        if one.invited and delivery.fingerprint(one.email, office) in refusals
    )
    return list(dict.fromkeys(troubles))


def picture(code: str) -> bytes:
    """A PNG. The digits are there for those who would rather say or type them."""
    drawn = ImageOps.expand(_code(code), (0, 0, 0, 50), 255)
    place, font = (drawn.width / 2, drawn.height - 24), ImageFont.load_default(52)
    ImageDraw.Draw(drawn).text(place, _spaced(code), 0, font, anchor="ms")
    return _png(drawn)


def write_picture(code: str, path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise InputError(f"{path}: the picture is a PNG; end its name with .png.")
    path.write_bytes(picture(code))


def _code(code: str) -> Image.Image:
    # OpenCV is large, and most desks' offices never draw a code.
    from perception.codes import picture_of

    return Image.fromarray(picture_of(code)).convert("L")


def _spaced(code: str) -> str:
    return f"{code[:4]} {code[4:]}"


def _png(drawn: Image.Image) -> bytes:
    drawn.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _words(site: Site, one: Registration, is_change: bool) -> _Words:
    config = site.config.in_language(one.language) if one.language in site.settings.spoken else site.config
    office, language, is_on = site.table(OfficeSettings), config.spoken[0], not one.cancelled

    def phrase(name: str) -> str:
        return config.phrase(f"invitation.{name}", visitor=one.visitor, host=one.host)

    start, end = (datetime.fromtimestamp(at, site.zone) for at in (one.start, one.end))
    hours = "\u2013".join(str(written(at.time(), language, config.phrases)) for at in (start, end))
    hours = hours.replace(" ", "\u00a0")
    facts = {"when": f"{format_date(start, 'full', language)}, {hours}", "where": office.address, "room": one.room}
    state = "cancelled" if one.cancelled else "changed" if is_change else ""
    return _Words(
        language=language,
        site=config.local(config.name),
        title=phrase(f"title_{state}" if state else "title"),
        greeting=phrase("greeting"),
        news=phrase(state or "invited"),
        message=one.message * is_on,
        facts=[(phrase(name), value) for name, value in facts.items() if value and (is_on or name == "when")],
        code_is=phrase("code"),
        code=_spaced(code_of(one.appointment(site.zone))) * is_on,
        use_code=phrase("use_code"),
        getting_here=phrase("directions"),
        directions=config.local(office.directions) * is_on,
        entry=phrase("entry"),
    )


def _entry(site: Site, one: Registration, words: _Words) -> str:
    """The desk is its organiser, since calendars take a change only from the organiser. It lists no other guest."""
    from icalendar import Calendar, Event, vCalAddress

    office, event, calendar = site.table(OfficeSettings), Event(), Calendar()
    for name, at in (("DTSTAMP", one.changed), ("DTSTART", one.start), ("DTEND", one.end)):
        event.add(name, datetime.fromtimestamp(int(at), UTC))
    guest = {"CN": one.visitor, "ROLE": "REQ-PARTICIPANT", "PARTSTAT": "NEEDS-ACTION", "RSVP": "FALSE"}
    for name, value in {
        "UID": f"{one.id}@usher",
        "SEQUENCE": one.sequence,
        "STATUS": "CANCELLED" if one.cancelled else "CONFIRMED",
        "SUMMARY": words.entry,
        "LOCATION": ", ".join(filter(None, (words.site, office.address))),
        "DESCRIPTION": words.text,
        "ORGANIZER": vCalAddress(f"mailto:{delivery.sender(office)}", params={"CN": words.site}),
        "ATTENDEE": vCalAddress(f"mailto:{one.email}", params=guest),
    }.items():
        event.add(name, value)
    calendar.update(VERSION="2.0", PRODID="-//Usher//Invitation//EN", METHOD="CANCEL" if one.cancelled else "REQUEST")
    calendar.add_component(event)
    return str(calendar.to_ical().decode())
