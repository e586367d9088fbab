"""One message to one recipient: by SMTP for mail, and through Apprise for every other channel.

A recipient is a mail address, an Apprise address, or one of `staff` or `wardens`.
"""

import hashlib
import logging
import math
import re
import time
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import quote

from pydantic import SecretStr

from deploy.office.mail import Failure, Letter, MailServer
from deploy.office.mail_url import is_mail_url
from deploy.office.settings import OfficeSettings
from knowledge.receiving.outbox import Outbox
from perception.sources.staff_list import Colleague

if TYPE_CHECKING:
    from apprise import NotifyBase

STAFF = "staff "
_WARDEN = f"{STAFF}warden "
TRIES_BEFORE_TROUBLE = 5
ANSWER_S = 50.0
"""For a web service. Apprise's own four seconds would have a slow one sent copy after copy."""
_STUCK = "Messages are not getting through"
_GONE = (401, 403, 404, 410)
_server = lru_cache(64)(MailServer)


def staff(settings: OfficeSettings) -> list[str]:
    """Staff as recipients. They go by number, so that a corrected address also serves what is already queued."""
    return [f"{STAFF}{number}" for number in range(1, len(settings.staff) + 1)]


def wardens(settings: OfficeSettings) -> list[str]:
    """Who is sent the roll call, by number too: staff, if the site names no wardens."""
    return list(_wardens(settings)) or staff(settings)


def warden_called(number: int, settings: OfficeSettings) -> str:
    """By their mail address. An Apprise address is a secret, so its warden goes by number."""
    address = _address(dict(enumerate(wardens(settings), 1)).get(number, ""), settings)
    return address if address and "://" not in address else f"warden {number}"


def is_reachable(recipient: str, settings: OfficeSettings) -> bool:
    """Whether the site has any way to it."""
    address = _address(recipient, settings)
    return "://" in address or ("@" in address and settings.mail is not None)


def recipient_for(host: Colleague | None, settings: OfficeSettings) -> str | None:
    return next((to for to in ((host.notify, host.email) if host else ()) if is_reachable(to, settings)), None)


def longest_text(recipient: str, settings: OfficeSettings) -> float:
    """In characters. A chat or text-message service may refuse a longer one outright."""
    address = _address(recipient, settings)
    service = _service(address) if "://" in address and not is_mail_url(address) else None
    return service.body_maxlen if service else math.inf


def fingerprint(recipient: str, settings: OfficeSettings) -> str:
    """What a refusal is remembered by. It changes when the address is corrected, and gives away no token."""
    return hashlib.sha256(_address(recipient, settings).encode()).hexdigest()


def unreached(recipient: str, host: str, cause: str) -> str:
    """For staff: whom messages do not reach, and why. An Apprise address is a secret, and is not quoted."""
    if recipient.startswith(_WARDEN):
        whom = f"address {recipient.removeprefix(_WARDEN)} of office.wardens"
    elif recipient.startswith(STAFF):
        whom = f"address {recipient.removeprefix(STAFF)} of office.staff"
    elif "://" in recipient:
        whom = f"the Notify address of {host or 'a host'}"
    else:
        whom = f"{host} at {recipient}" if host else recipient
    return f"Messages do not reach {whom}: {cause}."


def deliver(recipient: str, settings: OfficeSettings, letter: Letter | None) -> Failure | None:
    """Send it now, and wait for the answer. None means that it was accepted."""
    address, mail = _address(recipient, settings), settings.mail.get_secret_value() if settings.mail else ""
    if not is_reachable(recipient, settings):
        return Failure("it is not an Apprise address; for a plain mail address, also set office.mail")
    if "://" in address and not is_mail_url(address):
        return _notify(address, letter, str(settings.reply_url or "").rstrip("/"))
    if "://" not in address and not is_mail_url(mail):
        return _notify_by_mail_service(mail, address, letter)
    try:
        server = _server(address if "://" in address else mail)
    except ValueError as error:
        # A Notify cell of the staff list. Those of the settings were read when the site was opened.
        return Failure(str(error), permanent=True)
    return server.send(server.recipients if "://" in address else address, letter)


def check(recipient: str, settings: OfficeSettings) -> Failure | None:
    """Sends nothing. A mail server is asked whether it takes the address; any other address is only parsed."""
    return deliver(recipient, settings, None)


def check_server(settings: OfficeSettings) -> Failure | None:
    """Whether `office.mail` answers, and takes the login and the sender."""
    mail = settings.mail.get_secret_value() if settings.mail else ""
    if is_mail_url(mail):
        return _server(mail).send("", None)
    return check("host@example.com", settings) if mail else None


def sender(settings: OfficeSettings) -> str:
    """The address that the desk's mail comes from, if it is sent by SMTP."""
    mail = settings.mail.get_secret_value() if settings.mail else ""
    return _server(mail).sender if is_mail_url(mail) else ""


def prepare(settings: OfficeSettings) -> None:
    """Load what sending to staff needs, which would take most of an urgent alert's second. It contacts nobody."""
    secrets = settings.mail, *settings.staff, *settings.wardens
    for address in (secret.get_secret_value() for secret in secrets if secret):
        if is_mail_url(address):
            _server(address)
        elif "://" in address:
            _service(address)


def stuck(outbox: Outbox, now: float) -> list[str]:
    """For staff: why messages keep failing. Each cause is one sentence, however many it holds up."""
    failing = [message for message in outbox.pending(now) if message.tries >= TRIES_BEFORE_TROUBLE]
    # The alert that says so does not count, or it would keep itself true.
    causes = {message.cause for message in failing if _STUCK not in message.subject}
    return [f"{_STUCK}: {cause or 'no cause was recorded'}." for cause in sorted(causes)]


def refused(outbox: Outbox, settings: OfficeSettings, colleagues: Iterable[Colleague] = ()) -> list[str]:
    """For staff: each address in use that was refused for good, and has accepted nothing since."""
    refusals = outbox.refusals()
    in_use = dict.fromkeys([*staff(settings), *wardens(settings)], "")
    in_use |= {recipient_for(one, settings) or "": one.name for one in colleagues}
    return [
        unreached(recipient, name, cause)
        for recipient, name in in_use.items()
        if (cause := refusals.get(fingerprint(recipient, settings)))
    ]


def _wardens(settings: OfficeSettings) -> dict[str, SecretStr]:
    return {f"{_WARDEN}{number}": address for number, address in enumerate(settings.wardens, 1)}


def _address(recipient: str, settings: OfficeSettings) -> str:
    addresses = dict(zip(staff(settings), settings.staff, strict=True)) | _wardens(settings)
    return addresses[recipient].get_secret_value().strip() if recipient in addresses else recipient


def _service(address: str) -> "NotifyBase | None":
    import apprise

    # Its warnings are read for the cause, but not printed: they would repeat with every try, and may quote a token.
    log = logging.getLogger("apprise")
    log.setLevel(logging.WARNING)
    log.propagate = False
    return apprise.Apprise.instantiate(address)


def _for_teams(text: str, own_links: str) -> str:
    """As Markdown in which only the desk's own links work. Apprise would break those, and leave a title's alone."""
    pieces = re.split(rf"({re.escape(own_links)}/\w+/[\w.-]+$)", text) if own_links else [text]
    words = re.sub(r"[\\`*_~\[\]<>]", r"\\\g<0>", pieces[0])
    return words + "".join(f"[{_for_teams(link, '')}]({link})" for link in pieces[1:2])


def _notify(address: str, letter: Letter | None, own_links: str = "") -> Failure | None:
    import apprise
    from apprise.plugins.workflows import NotifyWorkflows

    if (service := _service(address)) is None:
        return Failure("it is not an Apprise address", permanent=True)
    if letter is None:
        return None
    service.socket_read_timeout, began = ANSWER_S, time.monotonic()
    kind = apprise.NotifyType.FAILURE if letter.urgent else apprise.NotifyType.INFO
    text, title, form = letter.text, letter.title, apprise.NotifyFormat.TEXT
    if isinstance(service, NotifyWorkflows):
        text, title, form = _for_teams(text, own_links), _for_teams(title, ""), apprise.NotifyFormat.MARKDOWN
    if result := apprise.Apprise(service).notify(text, title, kind, form):
        return None
    if status := re.search(r"error=(\d{3})\b", " ".join(entry.message for entry in result.logs())):
        return Failure(f"the service answered with HTTP status {status[1]}", int(status[1]) in _GONE)
    if time.monotonic() - began >= ANSWER_S:
        return Failure("the service took the message and never confirmed it", may_have_arrived=True)
    return Failure("the service cannot be reached, or did not take the message")


def _notify_by_mail_service(service: str, address: str, letter: Letter | None) -> Failure | None:
    """Such as Mailgun's or SendGrid's, with this address in place of any that it names."""
    from apprise.utils.parse import is_email, parse_emails

    if parse_emails(address) != [address] or (is_email(address) or {}).get("full_email") != address:
        return Failure("Apprise would alter the address; give office.mail an SMTP server", permanent=True)
    place, _, query = service.partition("?")
    scheme, _, login, *path = place.split("/")
    place = "/".join([scheme, "", login, *(part for part in path if "@" not in part and "%40" not in part)])
    options = [option for option in query.split("&") if option and not option.startswith("to=")]
    failure = _notify(f"{place}?{'&'.join([*options, f'to={quote(address)}'])}", letter)
    # Its refusals are of the site's account, and not of this address.
    return failure and Failure(failure.cause, may_have_arrived=failure.may_have_arrived)
