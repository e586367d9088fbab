"""`usher visits`."""

import csv
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deploy.cli.options import SiteArgument
from deploy.cli.output import JsonFlag, Output
from perception.errors import InputError

if TYPE_CHECKING:
    from knowledge.desk.visits import Entry

app = typer.Typer()
FIELDS = ("id", "visitor", "host", "room", "due", "arrived", "left", "status")


@app.command()
def visits(
    site: SiteArgument = None,
    inside: Annotated[bool, typer.Option("--inside", help="Only those not signed out: the roll call.")] = False,
    export: Annotated[Path | None, typer.Option(dir_okay=False, help="Write the list to this CSV file.")] = None,
    sign_out: Annotated[int | None, typer.Option(metavar="ID", min=1, max=2**62, help="Sign this visit out.")] = None,
    erase: Annotated[
        str | None, typer.Option(metavar="NAME|ID", help="Erase a visitor from the log and the recordings.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """List, export and erase visits, and show who is in the building."""
    from deploy.office import forgetting, front, sources
    from deploy.site.folder import open_site
    from knowledge.desk.names import is_same

    if sum([erase is not None, sign_out is not None, inside or export is not None]) > 1:
        raise InputError("--erase and --sign-out each stand alone; list or export the visits in a run of its own.")
    opened, output = open_site(site), Output(json)
    now = datetime.now(opened.zone)
    entries = []
    if opened.database.exists():
        forgetting.expire(opened, now)
        with front.opened(opened) as log:
            entries = log.entries()
    if erase is not None:
        theirs = [entry for entry in entries if erase == str(entry.id) or is_same(erase, entry.visitor)]
        if not theirs:
            raise InputError(f'{opened.folder}: no visit has the name or number "{erase}".')
        booked = sources.erase_from_copy(opened, {entry.visitor for entry in theirs}, now.date())
        segments = forgetting.erase_visits(opened, theirs)
        sentence = f"Visits erased: {len(theirs)}. Recorded segments erased: {segments}."
        if booked:
            sentence += " Remove them from your own appointments too, or the desk will read them again."
        output.line("erased", sentence, visits=len(theirs), segments=segments, in_appointments=booked)
    elif sign_out:
        if not entries or not front.check_out(opened, sign_out, now):
            raise InputError(f"{opened.folder}: visit {sign_out} is not in the log, or is already signed out.")
        output.line("signed_out", f"Visit {sign_out} is signed out.", id=sign_out)
    else:
        _list([entry for entry in entries if not (inside and entry.left)], now, export, output)


def _list(entries: list["Entry"], now: datetime, export: Path | None, output: Output) -> None:
    rows = [_fields(entry, now) for entry in entries]
    if export:
        from deploy.runtime.overwriting import check_replaceable

        check_replaceable(export, '"id","visitor",'.encode("utf-8-sig"), "an export of visits")
        export.touch(mode=0o600)
        with export.open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows([FIELDS, *(map(_inert, row.values()) for row in rows)])
    else:
        for entry, row in zip(entries, rows, strict=True):
            who = f"{entry.visitor}, to see {entry.host}"
            output.line("visit", f"{entry.id:>5}  {entry.arrived:%Y-%m-%d %H:%M}  {row['status']:<15}  {who}", **row)
    inside, overdue = (sum(row["status"] == status for row in rows) for status in ("in the building", "not signed out"))
    sentence = f"In the building: {inside}. Not signed out from earlier days: {overdue}."
    output.line("summary", sentence, visits=len(rows), in_the_building=inside, not_signed_out=overdue)


def _fields(entry: "Entry", now: datetime) -> dict[str, object]:
    values = (entry.status(now) if name == "status" else getattr(entry, name) for name in FIELDS)
    plain = (value.isoformat(timespec="seconds") if isinstance(value, datetime) else value for value in values)
    return dict(zip(FIELDS, plain, strict=True))


def _inert(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from taking the text for a formula."""
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")) else value
