"""Who a mail is from, as far as the mail server vouches for that, and the calendars in it."""

import email.errors
import re
from collections.abc import Iterator, Set
from email.header import decode_header, make_header
from email.message import Message
from email.utils import getaddresses
from enum import Enum

from perception.sources.calendars.appointment import Attendee, name_in
from perception.sources.calendars.reading import FOLD, is_calendar
from perception.sources.tables import decoded

DEEPEST = 12
"""Of parts within parts, which is about four forwardings."""
_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|\((?:[^()\\]|\\.|\([^()]*\))*\)')
_VERDICT = re.compile(r"\s*(\w+)\s*=\s*(\w+)")
_VOUCHED_FOR = {"dmarc": r"header\.from", "dkim": r"header\.[di]", "spf": r"smtp\.mailfrom", "auth": r"smtp\.auth"}


class Unread(Enum):
    """Why a mail gives no appointment, as it follows "a mail"."""

    OUTSIDE = "is not from the site's own domains"
    UNCONFIRMED = "claims a sender at the site whom the mail server could not confirm"
    AUTOMATIC = "is a bounce or an automatic reply"
    NO_MEETING = "holds no invitation"
    WINMAIL = "came as winmail.dat, which the desk cannot read; have Exchange send meetings as iCalendar"
    TOO_LARGE = "is too large to read; invite the desk again without the attachments"
    BROKEN = "holds an invitation that cannot be read; have its sender invite the desk again"


def sender_of(headers: bytes, domains: Set[str], *, checked: bool = True) -> Attendee | Unread:
    """The colleague who sent it. Outlook forwards a meeting under its organiser's name, and names them as Sender."""
    mail = email.message_from_bytes(headers)
    author, agent = _person(mail, "From"), _person(mail, "Sender")
    ours = [one for one in (author, agent) if author and one and _domain(one.mail) in domains]
    if not ours:
        return Unread.OUTSIDE
    if mail.get_content_type() == "multipart/report" or "auto-replied" in str(mail["Auto-Submitted"]).lower():
        return Unread.AUTOMATIC
    is_confirmed = _is_confirmed(mail, _domain(ours[0].mail))
    if ours[0] is not author:
        # No mail server checks that header, so an outsider can write anything in it.
        return ours[0] if is_confirmed else Unread.OUTSIDE
    return Unread.UNCONFIRMED if checked and is_confirmed is False else ours[0]


def calendars_in(content: bytes) -> list[str] | Unread:
    """As unfolded text. Google sends each twice, and a forwarded one may be inside another mail."""
    parts = list(_leaves(email.message_from_bytes(content), DEEPEST))
    found = [_text(part, body) for part, body in parts if is_calendar(body)]
    if found:
        return list(dict.fromkeys(found))
    kinds = {part.get_content_type() for part, _ in parts}
    if "text/calendar" in kinds:
        return Unread.BROKEN
    is_meeting = any(b"IPM.Microsoft Schedule" in body or b"IPM.Schedule" in body for _, body in parts)
    return Unread.WINMAIL if is_meeting and kinds & {"application/ms-tnef"} else Unread.NO_MEETING


def _person(mail: Message, header: str) -> Attendee | None:
    """None unless it names exactly one, since the server may have checked another than the one that is taken."""
    people = getaddresses(list(map(str, mail.get_all(header, []))))
    if len(people) != 1 or people[0][1].count("@") != 1:
        return None
    written, address = people[0][0], people[0][1].lower()
    try:
        name = str(make_header(decode_header(written)))
    except (ValueError, LookupError, email.errors.HeaderParseError):
        name = ""
    return Attendee(name_in(address if "@" in name or "\ufffd" in name else f"{name} <{address}>"), address)


def _domain(address: str) -> str:
    return address.rpartition("@")[2]


def _is_confirmed(mail: Message, domain: str) -> bool | None:
    """By Authentication-Results (RFC 8601). None where there is no verdict, as is usual for mail within one server.

    A sender can add such headers too, but only below those of the server that received the mail.
    """
    reports = [_COMMENT.sub(" ", str(one)).lower().split(";") for one in mail.get_all("Authentication-Results", [])]
    server = _server(reports[0]) if reports else ""
    theirs = [report for report in reports if _server(report) == server] if server else reports[:1]
    verdicts = [(found[1], found[2], text) for one in theirs for text in one if (found := _VERDICT.match(text))]
    has_failed = any(verdict[:2] == ("dmarc", "fail") for verdict in verdicts)
    if server in ("", "mx.microsoft.com") and (marks := mail.get_all("X-MS-Exchange-Organization-AuthAs")):
        # Exchange removes this header from whatever comes in from outside, and then writes its own.
        if {str(mark).strip().lower() for mark in marks} == {"internal"}:
            return not has_failed
        if not verdicts:
            return False
    verdicts = [verdict for verdict in verdicts if verdict[0] in _VOUCHED_FOR]
    if has_failed:
        return False
    if any(result == "pass" and _names(text, method, domain) for method, result, text in verdicts):
        return True
    return False if verdicts else None


def _server(report: list[str]) -> str:
    """Microsoft 365 leaves its name out."""
    return "" if "=" in report[0] else next(iter(report[0].split()), "")


def _names(verdict: str, method: str, domain: str) -> bool:
    """Whether it is about that domain, or about one above or below it. Whoever has logged in to the server is known."""
    if method == "auth":
        return True
    named = map(_domain, re.findall(rf"\s{_VOUCHED_FOR[method]}\s*=\s*(\S+)", verdict))
    return any("." in one and (f".{domain}".endswith(f".{one}") or one.endswith(f".{domain}")) for one in named)


def _leaves(part: Message, depth: int) -> Iterator[tuple[Message, bytes]]:
    if not depth or part.get_content_type() == "multipart/report":
        return
    if part.is_multipart():
        for inner in part.get_payload():
            assert isinstance(inner, Message)
            yield from _leaves(inner, depth - 1)
    elif isinstance(body := part.get_payload(decode=True), bytes):
        if (part.get_filename() or "").lower().endswith(".eml"):
            yield from _leaves(email.message_from_bytes(body), depth - 1)
        else:
            yield part, body


def _text(part: Message, body: bytes) -> str:
    """Lines are folded by the byte, which may be in the middle of a letter."""
    body = FOLD.sub(b"", body)
    try:
        text = body.decode(part.get_content_charset() or "utf-8")
    except (UnicodeError, LookupError):
        text = decoded(body, "a mail")
    return "\n".join(line.strip() for line in re.split("[\r\n]+", text.removeprefix("\ufeff")))
