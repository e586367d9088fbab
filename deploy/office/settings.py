"""The office's tables of `site.toml`. Secrets belong here, since none of it reaches a recording."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    HttpUrl,
    SecretStr,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
    model_validator,
)

from behaviours.languages.texts import TRANSLATABLE, Translated
from deploy.office.mail_url import is_mail_url, read_mail_url
from deploy.site.tables import Table
from perception.sources.calendars.appointment import MAIL, is_public_domain

LABELS_MM = {
    "brother-dk-11202": (62.0, 100.0),
    "brother-dk-11234": (60.0, 86.0),
    "brother-dk-11208": (38.0, 90.0),
    "brother-dk-22205": (62.0, 90.0),
    "dymo-99014": (54.0, 101.0),
    "dymo-99012": (36.0, 89.0),
    "dymo-11356": (41.0, 89.0),
    "dymo-30256": (59.0, 102.0),
    "dymo-30857": (57.0, 102.0),
    "zebra-4x2": (101.6, 50.8),
    "zebra-4x3": (101.6, 76.2),
    "zebra-4x6": (101.6, 152.4),
    "a6": (105.0, 148.0),
    "a7": (74.0, 105.0),
}
"""Across the printer, and along the feed."""
_SIZE = re.compile(r"(\d+(?:\.\d+)?) ?[x\u00d7] ?(\d+(?:\.\d+)?) ?(?:mm)?")
SHORTEST_SIDE_MM, LONGEST_SIDE_MM, LEAST_LENGTH_MM = 25, 300, 50
_HOST = r"[\w-]+(\.[\w-]+)*"


def _in_each_language(note: Any, check: ValidatorFunctionWrapHandler) -> Any:
    if note and isinstance(note, dict):
        return SecretStr(Translated.of({code: check(text).get_secret_value() for code, text in note.items()}))
    return check(note)


class OfficeSettings(Table):
    heading = "office"

    directory: str | None = Field(default=None, examples=["staff.csv"])
    """The staff list: a CSV or XLSX file in the site's folder."""
    appointments: str | tuple[str, ...] | None = Field(default=None, repr=False, examples=["appointments.ics"])
    """An iCalendar, CSV or XLSX file in the site's folder, a calendar's https or webcal address, or a list of those."""
    dates: Literal["day-first", "month-first"] | None = Field(default=None, examples=["day-first"])
    """How to read a date such as 04/01/2027. Until this is set, a file that leaves it open is refused."""
    poll_s: float = Field(default=300.0, ge=1)
    """How often a calendar's address is fetched. A file is read as soon as it changes."""
    stale_after_days: float = Field(default=7.0, gt=0)
    """Staff are told when the appointments file has not been saved for this long."""
    mail: SecretStr | None = Field(
        default=None, examples=["mailtos://user:password@smtp.example.com?from=desk@example.com"]
    )
    """The mail server through which hosts are told, as an Apprise address."""
    staff: tuple[SecretStr, ...] = ()
    """Where alerts go: mail addresses, or Apprise addresses for Slack, Teams, webhooks and others."""
    wardens: tuple[SecretStr, ...] = ()
    """Who is sent the roll call in an evacuation, with addresses of the same kinds. Without any, staff are."""
    reply_url: HttpUrl | None = Field(default=None, examples=["http://reception.example.com:8471"])
    """The kiosk's server, as hosts reach it. With this, each message to a host has a link for their answer."""
    address: str = Field(default="", examples=["1 Example Street, London EC1A 1AA"])
    """The building's, for invitations and their calendar entries."""
    directions: Annotated[str, *TRANSLATABLE] = Field(default="", examples=["Take the side entrance, by the bank."])
    """How to get here, for invitations."""
    keep_days: float = Field(default=30.0, ge=1, le=36_500)
    """Visits and recordings are deleted after this long."""
    keep_gb: float = Field(default=10.0, gt=0)
    """The oldest recordings are deleted sooner if together they take more than this."""
    notes: dict[str, Annotated[SecretStr, WrapValidator(_in_each_language)]] = Field(default_factory=dict)
    """Shown on the kiosk with the answer of that title, and never spoken or recorded: { "Wi-Fi" = "Password: …" }."""

    @property
    def calendars(self) -> tuple[str, ...]:
        """Each file and address in `appointments`."""
        given = self.appointments if isinstance(self.appointments, tuple) else (self.appointments,)
        return tuple(dict.fromkeys(filter(None, given)))

    @field_validator("appointments", mode="before")
    @classmethod
    def _names_places(cls, given: object) -> object:
        listed = given if isinstance(given, list | tuple) else [given or ""]
        if not all(isinstance(place, str) for place in listed):
            raise ValueError('give a file or an address in quotes, or a list such as ["sales.ics", "visits.csv"]')
        return given

    @field_validator("mail")
    @classmethod
    def _is_a_server(cls, mail: SecretStr | None) -> SecretStr | None:
        address = mail.get_secret_value() if mail else ""
        if address and "://" not in address:
            raise ValueError("write it as mailtos://user:password@host?from=desk@example.com")
        if is_mail_url(address) and read_mail_url(address).path:
            raise ValueError("name no recipient after its host, and write @ and / in its password as %40 and %2F")
        return mail if address else None

    @field_validator("staff", "wardens")
    @classmethod
    def _can_be_read(cls, staff: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        for address in filter(is_mail_url, map(SecretStr.get_secret_value, staff)):
            read_mail_url(address)
        return staff


class MailboxSettings(Table):
    heading = "mailbox"

    server: str = Field(default="", examples=["imap.example.com"])
    """The IMAP server of the desk's own mailbox. Hosts invite that mailbox to meetings that have visitors."""
    user: str = Field(default="", examples=["reception@example.com"])
    password: SecretStr | None = Field(default=None, examples=["an app password"])
    address: str = Field(default="", examples=["reception@example.com"])
    """The address that hosts invite, if it is not the same as `user`."""
    domains: tuple[str, ...] = Field(default=(), examples=[["example.com", "example.org"]])
    """Only mail from these is read. With none, only mail from the domain of the mailbox's own address is."""
    check_senders: bool = True
    """Refuse mail whose sender the mail server has checked by SPF, DKIM or DMARC, and could not confirm."""
    folder: str = "INBOX"
    security: Literal["tls", "starttls", "none"] = "tls"
    """With "none" the password travels in the clear, so that is allowed only for a server on this computer."""
    port: int | None = Field(default=None, gt=0, lt=65_536, examples=[993])
    """Needed only if it is not 993 for "tls", or 143 for the others."""
    certificate: str = Field(default="", examples=["company-ca.pem"])
    """A PEM file in the site's folder, for a server whose certificate this computer does not already trust."""
    poll_s: float = Field(default=30.0, ge=1)
    """How often the desk looks for new mail."""

    @property
    def own_address(self) -> str:
        return (self.address or self.user).strip().lower()

    @property
    def own_domains(self) -> frozenset[str]:
        return frozenset(self.domains or [self.own_address.partition("@")[2]]) if self.server else frozenset()

    @field_validator("server")
    @classmethod
    def _is_a_host(cls, server: str) -> str:
        if server and not re.fullmatch(rf"{_HOST}|[\da-f]*:[\da-f:]*:[\da-f]+", server):
            raise ValueError(
                "give only its name, such as imap.example.com; the port and the user are separate settings"
            )
        return server

    @field_validator("domains")
    @classmethod
    def _are_domains(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        domains = tuple(domain.strip().lower().removeprefix("@") for domain in given)
        if not all(re.fullmatch(_HOST, domain) for domain in domains):
            raise ValueError("write each as example.com, and list any subdomain by itself")
        return domains

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if not (self.server and self.user):
            return self
        if not MAIL.fullmatch(self.own_address):
            raise ValueError("set mailbox.address to the mail address that hosts invite")
        if public := sorted(filter(is_public_domain, self.own_domains)):
            raise ValueError(f"anyone can have an address at {public[0]}; list only your own in mailbox.domains")
        if self.security == "none" and not re.fullmatch(r"localhost|127(\.\d+){3}|::1", self.server):
            raise ValueError('the password would cross the network in the clear; set security to "tls" or "starttls"')
        return self


class BadgeSettings(Table):
    heading = "badges"

    printer: str = Field(default="", examples=["Brother_QL_820NWB"])
    """The CUPS printer that prints a badge at each check-in. `lpstat -e` lists them."""
    label: str = "brother-dk-11202"
    """A label from docs/badges.md, or its width across the printer and its length in millimetres, as in "62x100"."""
    server: str = Field(default="", examples=["printserver.example.com:631"])
    """The CUPS server or its socket, if it is not this computer's usual one."""
    options: dict[str, str] = Field(default_factory=dict, examples=[{"media": "62x100"}])
    """For the printer's driver, as `lp -o` takes them. `lpoptions -p PRINTER -l` lists them."""

    @property
    def size_mm(self) -> tuple[float, float]:
        size = _SIZE.fullmatch(self.label)
        return (float(size[1]), float(size[2])) if size else LABELS_MM[self.label]

    @field_validator("printer")
    @classmethod
    def _is_a_queue(cls, printer: str) -> str:
        if re.search(r"^-|[\s/#,]", printer) or not printer.isprintable():
            raise ValueError("give its name as `lpstat -e` shows it, which has no spaces or slashes")
        return printer

    @field_validator("label")
    @classmethod
    def _is_a_size(cls, label: str) -> str:
        if size := _SIZE.fullmatch(label := label.strip().lower()):
            short, long = sorted(map(float, size.groups()))
            if short < SHORTEST_SIDE_MM or not LEAST_LENGTH_MM <= long <= LONGEST_SIDE_MM:
                least = f"{SHORTEST_SIDE_MM} by {LEAST_LENGTH_MM} mm"
                raise ValueError(f"a badge needs at least {least}, and no side over {LONGEST_SIDE_MM} mm")
        elif label not in LABELS_MM:
            raise ValueError(f'give millimetres, as in "62x100", or choose from {", ".join(LABELS_MM)}')
        return label
