"""Sending mail by SMTP, and what can go wrong with a message to a mail server or a chat service.

Apprise's own mailer alters addresses, hides the server's answer and gives up on a slow one.
"""

import base64
import email.policy
import re
import secrets
import smtplib
import ssl
import threading
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.utils import formatdate, quote
from functools import cache

from deploy.office.mail_url import mailboxes, read_mail_url

ANSWER_S = 30.0
ACCEPT_S = 600.0
"""For the answer to the end of the data. A client that gives up sooner makes copies (RFC 5321, 4.5.3.2.6)."""
_ABOUT_THE_LOGIN = (530, 534, 535, 538)


@dataclass(frozen=True)
class Letter:
    title: str
    text: str
    urgent: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    """The same at every try, so that a mailbox can drop a copy."""
    handed_over: threading.Event = field(default_factory=threading.Event, compare=False)
    """Set once the mail server has all of it, and only its answer is missing."""
    html: str = ""
    """This and what follows go only by SMTP."""
    pictures: Mapping[str, bytes] = field(default_factory=dict)
    """PNG files by name, which `html` shows as cid:NAME."""
    calendar: str = ""
    """An iCalendar object with a METHOD."""


@dataclass(frozen=True)
class Failure:
    cause: str
    """A clause for staff. It holds no secret."""
    permanent: bool = False
    """The address was refused for good."""
    may_have_arrived: bool = False
    """It was handed over and never answered, so another try could make a copy."""


class _RefusedError(Exception):
    def __init__(self, what: str, code: int, reply: bytes = b"", *, permanent: bool = False) -> None:
        words = " ".join(f"{code} {reply.decode(errors='replace')}".split())[:200].rstrip(".")
        super().__init__(f"the mail server refused {what} ({words})")
        self.permanent = permanent


class MailServer:
    def __init__(self, address: str) -> None:
        from apprise.plugins.email import NotifyEmail
        from apprise.utils.parse import parse_bool

        url = read_mail_url(address)
        self._options, self._password = url.options, url.password
        # Apprise knows the servers and logins of the large providers: gmail.com stands for smtp.gmail.com.
        known = NotifyEmail(
            host=url.host, port=url.port, user=url.user, secure=url.secure, from_addr="desk@example.com",
            smtp_host=url.options.get("smtp"), secure_mode=url.options.get("mode"),
        )  # fmt: skip
        self._host, self._port, self._mode = known.smtp_host, known.port or 0, known.secure_mode
        self._user = known.user or ""
        self._verify = parse_bool(url.options.get("verify", True), True)
        given = url.options.get("from", "")
        name, self.sender = (*mailboxes(given), (given, url.user if "@" in url.user else f"{url.user}@{url.host}"))[0]
        self._sender_name = url.options.get("name", name).replace("+", " ")
        self.recipients = ",".join(filter(None, (*url.path, url.options.get("to")))) or self.sender
        """Those whom the address itself names."""
        _own_name()

    def send(self, to: str, letter: Letter | None) -> Failure | None:
        """With no letter, go as far as the server's word on the recipients, if there are any, and send nothing."""
        recipients = [_with_ascii_domain(address) for _, address in mailboxes(to)]
        if to and not recipients:
            return Failure("it is not a mail address", permanent=True)
        try:
            with closing(self._connect()) as smtp:
                self._converse(smtp, recipients, letter)
                smtp.sock.settimeout(1.0)  # type: ignore[union-attr]
                with suppress(OSError):
                    smtp.quit()
        except _RefusedError as refusal:
            return Failure(self._discreet(str(refusal), recipients), refusal.permanent)
        except smtplib.SMTPAuthenticationError as error:
            return Failure(f"the mail server refused the user or the password ({error.smtp_code})")
        except (OSError, UnicodeError) as error:
            if letter and letter.handed_over.is_set():
                return Failure("the mail server took the message and never confirmed it", may_have_arrived=True)
            reason = str(getattr(error, "strerror", None) or error).rstrip(".")
            return Failure(self._discreet(f"the mail server cannot be used ({reason})", recipients))
        return None

    def _connect(self) -> smtplib.SMTP:
        if self._mode == "ssl":
            return smtplib.SMTP_SSL(self._host, self._port, _own_name(), timeout=ANSWER_S, context=self._tls())
        return smtplib.SMTP(self._host, self._port, _own_name(), timeout=ANSWER_S)

    def _tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        if not self._verify:
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context

    def _converse(self, smtp: smtplib.SMTP, recipients: Sequence[str], letter: Letter | None) -> None:
        if self._mode == "starttls":
            smtp.starttls(context=self._tls())
        smtp.ehlo_or_helo_if_needed()
        if self._user and self._password:
            self._log_in(smtp)
        sender = _with_ascii_domain(self.sender)
        copies = [_with_ascii_domain(address) for kind in ("cc", "bcc") for _, address in self._listed(kind)]
        international = not "".join([sender, *recipients, *copies]).isascii()
        if international and not smtp.has_extn("smtputf8"):
            raise _RefusedError("an address with letters outside ASCII", 553, permanent=True)
        code, reply = smtp.mail(sender, ["SMTPUTF8"] if international else [])
        if code != 250:
            raise _RefusedError("the sender", code, reply)
        if recipients:
            # The lowest is an acceptance if there is one, and otherwise a refusal that may pass.
            code, reply = min(map(smtp.rcpt, recipients))
            if code not in (250, 251):
                raise _RefusedError("the address", code, reply, permanent=code >= 500 and code not in _ABOUT_THE_LOGIN)
        if letter:
            for copy in copies:
                smtp.rcpt(copy)
            _hand_over(smtp, self._compose(letter, sender, recipients, international=international), letter)

    def _log_in(self, smtp: smtplib.SMTP) -> None:
        if (self._user + self._password).isascii():
            smtp.login(self._user, self._password)
            return
        # smtplib's login takes only ASCII, though PLAIN is defined for UTF-8 (RFC 4616).
        plain = base64.b64encode(f"\0{self._user}\0{self._password}".encode()).decode()
        if (code := smtp.docmd("AUTH", f"PLAIN {plain}")[0]) != 235:
            raise smtplib.SMTPAuthenticationError(code, "")

    def _compose(self, letter: Letter, sender: str, recipients: Sequence[str], *, international: bool) -> bytes:
        mail = EmailMessage(email.policy.SMTP.clone(utf8=international, cte_type="7bit"))
        mail["From"] = f'"{quote(self._sender_name)}" <{sender}>' if self._sender_name else sender
        mail["To"] = ", ".join(recipients)
        # A title that looks like an encoded word would be decoded, line breaks and all.
        mail["Subject"] = " ".join(letter.title.replace("=?", "= ?").split())
        mail["Date"], mail["Message-ID"] = formatdate(localtime=True), f"<{letter.id}@{sender.rpartition('@')[2]}>"
        for kind, header in (("cc", "Cc"), ("reply", "Reply-To")):
            if self._listed(kind):
                mail[header] = self._options[kind].replace(";", ",")
        if letter.urgent:
            mail["Importance"] = "high"
        _fill(mail, letter)
        for name, value in self._options.items():
            if name.startswith("+"):
                del mail[name[1:]]
                mail[name[1:]] = " ".join(value.split())
        return mail.as_bytes()

    def _listed(self, option: str) -> list[tuple[str, str]]:
        return mailboxes(self._options.get(option, ""))

    def _discreet(self, cause: str, recipients: Sequence[str]) -> str:
        """A server may repeat what it was sent, and staff's addresses are kept out of recordings."""
        for secret in filter(None, (self._password, *recipients)):
            cause = cause.replace(secret, "…")
        return cause


def _fill(mail: EmailMessage, letter: Letter) -> None:
    """Outlook takes the calendar entry from among the alternatives, and other programs from the attachment."""
    mail.set_content(letter.text)
    if letter.html:
        html = letter.html
        ids = {name: f"{name}.{letter.id}@usher" for name in letter.pictures}
        for name, id_ in ids.items():
            html = html.replace(f'src="cid:{name}"', f'src="cid:{id_}"')
        mail.add_alternative(html, "html")
        *_, page = mail.iter_parts()
        for name, picture in letter.pictures.items():
            page.add_related(picture, "image", "png", cid=f"<{ids[name]}>", filename=name, disposition="inline")
    if method := re.search(r"^METHOD:(\w+)", letter.calendar, re.MULTILINE):
        entry = letter.calendar.encode()
        mail.add_alternative(entry, "text", "calendar", params={"charset": "utf-8", "method": method[1]})
        mail.add_attachment(entry, "application", "ics", filename="invite.ics")


def _hand_over(smtp: smtplib.SMTP, content: bytes, letter: Letter) -> None:
    """As `SMTP.data`, which has no place for the longer wait. The server's words may quote a name, and are left out."""
    code, _ = smtp.docmd("DATA")
    if code == 354:
        smtp.send(content.replace(b"\r\n.", b"\r\n..") + b".\r\n")
        letter.handed_over.set()
        smtp.sock.settimeout(ACCEPT_S)  # type: ignore[union-attr]
        code, _ = smtp.getreply()
    if code != 250:
        letter.handed_over.clear()
        raise _RefusedError("the message", code, permanent=code >= 500)


def _with_ascii_domain(address: str) -> str:
    """Unless that would make it another domain, as it does with ß."""
    local, _, domain = address.rpartition("@")
    with suppress(UnicodeError):
        if (encoded := domain.encode("idna")).decode("idna") == domain.lower():
            return f"{local}@{encoded.decode()}"
    return address


@cache
def _own_name() -> str:
    """Looked up once, since that can take seconds."""
    return str(smtplib.SMTP().local_hostname)
