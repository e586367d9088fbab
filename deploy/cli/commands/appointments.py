"""`usher appointments` and `usher invite`."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from deploy.cli.options import SiteOption, named_or_enclosing
from deploy.runtime.output import JsonFlag, Output, printable
from perception.errors import InputError

app = typer.Typer()
Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="Only this day.")]


class Dates(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


@app.command()
def appointments(
    file: Annotated[str, typer.Argument(help="An iCalendar, CSV or XLSX file, or a calendar's address.")],
    day: Day = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="By default, the site's or the machine's.")
    ] = None,
    dates: Annotated[Dates | None, typer.Option(case_sensitive=False, help="How to read 04/01/2027.")] = None,
    site: Annotated[
        Path | None, typer.Option(callback=named_or_enclosing, help="Read it with this site's settings and staff list.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Show an appointments file as the desk reads it."""
    from zoneinfo import ZoneInfo

    from tzlocal import get_localzone

    from deploy.office.fetching import fetch
    from perception.sources.calendars.appointment import KnownStaff, Notes
    from perception.sources.calendars.reading import read_appointments

    zone, order, staff, notes = None, None, KnownStaff(), Notes()
    if site:
        from deploy.office.settings import OfficeSettings
        from deploy.office.sources import directory_of, listed
        from deploy.site.folder import open_site

        opened = open_site(site, extended=False)
        zone, order = opened.zone, opened.table(OfficeSettings).dates
        staff = listed(opened, directory_of(opened, notes))
    try:
        zone = ZoneInfo(timezone) if timezone else zone or get_localzone()
    except (KeyError, ValueError, OSError):
        raise InputError(f'the time zone "{timezone}" is not known; write it as Europe/London.') from None
    content, source = fetch(Path(), file)
    found = read_appointments(
        content,
        source,
        zone,
        day=day.date() if day else None,
        order=dates.value if dates else order,
        staff=staff,
        notes=notes,
    )
    for one in found:
        when = f"{one.start:%a %Y-%m-%d} {'all day' if one.all_day else f'{one.start:%H:%M}':<7}"
        Output(json).line(
            "appointment",
            f"{when}  {one.visitor}, to see {one.host}" + (f", in {one.room}" if one.room else ""),
            visitor=one.visitor,
            host=one.host,
            start=one.start.isoformat(),
            room=one.room or None,
            all_day=one.all_day,
        )
    for warning in notes.warnings:
        _tell(warning)
        Output(json).line("warning", "", text=warning)
    if not found:
        _tell(f"{source}: no appointments on {day:%Y-%m-%d}." if day else notes.barren or f"{source}: no appointments.")


def _tell(sentence: str) -> None:
    typer.echo(f"usher: {printable(sentence)}", err=True)


@app.command()
def invite(
    visitor: Annotated[str, typer.Argument(help="The visitor's name, as in the appointments.")],
    site: SiteOption = None,
    day: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="By default, their next.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="Tells two visitors of one name apart.")] = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", dir_okay=False, help="A PNG file.")] = None,
    json: JsonFlag = False,
) -> None:
    """Make the code and the QR picture for a visitor's invitation."""
    from deploy.office.invitations import write_picture
    from deploy.office.survey import next_appointment
    from deploy.site.folder import open_site
    from knowledge.receiving.directory import code_of

    opened = open_site(site, extended=False)
    found = next_appointment(opened, visitor, host, (day or datetime.now(opened.zone)).date(), only_then=bool(day))
    code = code_of(found)
    path = output or Path(f"invitation-{code}.png")
    write_picture(code, path)
    Output(json).line(
        "invitation",
        f"{found.visitor}, to see {found.host} on {found.start:%a %Y-%m-%d}: code {code[:4]} {code[4:]}, in {path}",
        visitor=found.visitor,
        host=found.host,
        start=found.start.isoformat(),
        code=code,
        file=str(path),
    )
