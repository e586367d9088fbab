"""The `[office]` table of `site.toml`. Secrets belong here, since none of it reaches a recording."""

from typing import Annotated, Any, Literal

from pydantic import Field, HttpUrl, SecretStr, ValidatorFunctionWrapHandler, WrapValidator, field_validator

from behaviours.languages.texts import Translated
from deploy.office.mail_url import is_mail_url, read_mail_url
from deploy.site.tables import Table


def _in_each_language(note: Any, check: ValidatorFunctionWrapHandler) -> Any:
    if note and isinstance(note, dict):
        return SecretStr(Translated.of({code: check(text).get_secret_value() for code, text in note.items()}))
    return check(note)


class OfficeSettings(Table):
    heading = "office"

    directory: str | None = Field(default=None, examples=["staff.csv"])
    """The staff list: a CSV or XLSX file in the site's folder."""
    appointments: str | None = Field(default=None, repr=False, examples=["appointments.ics"])
    """An iCalendar, CSV or XLSX file in the site's folder, or a calendar's https or webcal address."""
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
    reply_url: HttpUrl | None = Field(default=None, examples=["http://reception.example.com:8471"])
    """The kiosk's server, as hosts reach it. With this, each message to a host has a link for their answer."""
    keep_days: float = Field(default=30.0, ge=1, le=36_500)
    """Visits and recordings are deleted after this long."""
    keep_gb: float = Field(default=10.0, gt=0)
    """The oldest recordings are deleted sooner if together they take more than this."""
    notes: dict[str, Annotated[SecretStr, WrapValidator(_in_each_language)]] = Field(default_factory=dict)
    """Shown on the kiosk with the answer of that title, and never spoken or recorded: { "Wi-Fi" = "Password: …" }."""

    @field_validator("mail")
    @classmethod
    def _is_a_server(cls, mail: SecretStr | None) -> SecretStr | None:
        address = mail.get_secret_value() if mail else ""
        if address and "://" not in address:
            raise ValueError("write it as mailtos://user:password@host?from=desk@example.com")
        if is_mail_url(address) and read_mail_url(address).path:
            raise ValueError("name no recipient after its host, and write @ and / in its password as %40 and %2F")
        return mail if address else None

    @field_validator("staff")
    @classmethod
    def _can_be_read(cls, staff: tuple[SecretStr, ...]) -> tuple[SecretStr, ...]:
        for address in filter(is_mail_url, map(SecretStr.get_secret_value, staff)):
            read_mail_url(address)
        return staff
