"""Reading Apprise's `mailto://` addresses, with a password that is written as it is or percent-encoded."""

import re
from dataclasses import dataclass, field
from email.utils import getaddresses
from urllib.parse import unquote

MODES = ("starttls", "ssl", "insecure")
_OPTIONS = (
    "from|name|to|cc|bcc|reply|smtp|mode|user|pass|password|port|verify|cto|rto|[+][\\w-]+"
    "|format|overflow|emojis|store|tz|retry|wait|optional|redirect|inline"
)
"""Those on the second line are Apprise's, and mean nothing here."""
_SERVER = re.compile(
    r"(?P<host>[\w.-]*|\[[\da-fA-F:]+\])(?::(?P<port>\d{1,5}))?"
    r"(?P<path>(?:/[^/?@]+(?:@|%40)[^/?@]+)*)/?(?:\?(?P<query>[^=@]+=.*)?)?"
)
_REAL_HOST = re.compile(r"localhost|[\w.-]+\.[a-zA-Z]{2,}|[\d.]{7,}")
_ADVICE = "write it as mailtos://user:password@host?from=desk@example.com"


@dataclass(frozen=True)
class MailUrl:
    secure: bool
    host: str
    port: int | None
    user: str
    password: str = field(repr=False)
    path: tuple[str, ...]
    """The recipients that follow the host."""
    options: dict[str, str] = field(repr=False)


def is_mail_url(text: str) -> bool:
    return text.strip().lower().startswith(("mailto://", "mailtos://"))


def read_mail_url(text: str) -> MailUrl:
    """Raises a `ValueError` that quotes none of it."""
    scheme, _, rest = text.strip().partition("://")
    login, server = _split(rest)
    options = _options(server["query"] or "")
    user, _, password = login.partition(":")
    user, password = _decoded(user), _decoded(password)
    if "user" in options:
        user, password = options["user"], password or user
    password = options.get("pass", options.get("password", password))
    host, port = server["host"].strip("[]") or user.partition("@")[2], options.get("port", server["port"])
    if not host and "smtp" not in options:
        raise ValueError(f"it names no server; {_ADVICE}")
    if port and not (port.isdecimal() and 0 < int(port) < 65_536):
        raise ValueError("its port is not a number from 1 to 65535")
    if options.get("mode", "ssl").lower() not in MODES:
        raise ValueError(f"its mode is not known; choose from {', '.join(MODES)}")
    if not (user or "@" in options.get("from", "")):
        raise ValueError("it names no sender; add from=desk@example.com")
    for option in ("to", "cc", "bcc", "reply", *(["from"] if "@" in options.get("from", "") else [])):
        if options.get(option) and not mailboxes(options[option]):
            raise ValueError(f"what follows {option}= is not a mail address")
    path = tuple(map(_decoded, filter(None, server["path"].split("/"))))
    return MailUrl(scheme.lower() == "mailtos", host, int(port) if port else None, user, password, path, options)


def mailboxes(text: str) -> list[tuple[str, str]]:
    """The names and addresses in a list of them. None, if any would have to be cut down or guessed at."""
    found = getaddresses([text.replace(";", ",").strip(" ,")])
    whole = r"(?:^|[<,;]|@\S+\s)\s*{}\s*(?:$|[>,;(]|\s\S+@)"
    is_exact = (
        re.fullmatch(r'(?:[^\s@]+|"[^"]+")@[^\s@]+', address) and re.search(whole.format(re.escape(address)), text)
        for _, address in found
    )
    return found if text.isprintable() and all(is_exact) else []


def _split(rest: str) -> tuple[str, re.Match[str]]:
    """The login ends at the first @ that a server follows, since both a password and an option may hold one."""
    for at in (-1, *(place for place, character in enumerate(rest) if character == "@")):
        login, server = rest[: max(at, 0)], _SERVER.fullmatch(rest[at + 1 :])
        if re.search(f"[?&](?:{_OPTIONS})=", login):
            break
        if server and (not server["path"] or _REAL_HOST.fullmatch(server["host"])):
            return login, server
    raise ValueError(f"its server cannot be made out; {_ADVICE}")


def _options(query: str) -> dict[str, str]:
    pairs = [pair.partition("=") for pair in query.split("&") if pair]
    options = {unquote(name).lower(): _decoded(value) for name, _, value in pairs}
    if not all(equals for _, equals, _ in pairs) or not all(re.fullmatch(_OPTIONS, name) for name in options):
        raise ValueError(
            "it has an option that is not known; choose from from, name, smtp, mode, user, pass, cc, bcc, reply "
            "and verify, and write ? and & in a password as %3F and %26"
        )
    return options


def _decoded(text: str) -> str:
    """What cannot be percent-encoded text is taken as it stands. A plus is always a plus."""
    try:
        return text if re.search("%(?![0-9a-fA-F]{2})", text) else unquote(text, errors="strict")
    except UnicodeDecodeError:
        return text
