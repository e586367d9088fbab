"""`usher visits`."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deploy.cli.options import SiteArgument
from deploy.runtime.output import JsonFlag, Output
from perception.errors import InputError

if TYPE_CHECKING:
    from deploy.site.folder import Site
    from knowledge.receiving.visits import LoggedVisit

app = typer.Typer()


@app.command()
def visits(
    site: SiteArgument = None,
    inside: Annotated[bool, typer.Option("--inside", help="Only those not signed out: the roll call.")] = False,
    export: Annotated[Path | None, typer.Option(dir_okay=False, help="Write the list to this CSV file.")] = None,
    sign_out: Annotated[int | None, typer.Option(metavar="ID", min=1, max=2**62, help="Sign this visit out.")] = None,
    undo_sign_out: Annotated[
        int | None, typer.Option(metavar="ID", min=1, max=2**62, help="Put this visit back on the roll call.")
    ] = None,
    erase: Annotated[
        str | None, typer.Option(metavar="NAME|ID", help="Erase a person from everything that the site holds.")
    ] = None,
    expire: Annotated[
        bool,
        typer.Option("--expire", help="Delete what is older than keep_days, trusting today's date."),
    ] = False,
    json: JsonFlag = False,
) -> None:
    """List, export and erase visits, and show who is in the building."""
    from deploy.office import audit, visitor_log
    from deploy.office.erasure.elsewhere import brought_up_to_date
    from deploy.site.folder import open_site

    if sum([erase is not None, bool(sign_out), bool(undo_sign_out), expire, inside or export is not None]) > 1:
        alone = "--erase, --expire, --sign-out and --undo-sign-out each stand alone"
        raise InputError(f"{alone}; list or export the visits in a run of its own.")
    opened, output = open_site(site, extended=False), Output(json)
    now = datetime.now(opened.zone)
    caveat = brought_up_to_date(opened)
    if erase is not None:
        _erase(opened, erase, now, output)
    elif expire:
        from deploy.office.retention import expire_by_date

        old, recordings = expire_by_date(opened, now)
        _pass_on(opened)
        sentence = f"Visits deleted: {old}. Recordings deleted: {recordings}."
        output.line("expired", sentence, visits=old, recordings=recordings)
    elif sign_out:
        if not opened.database.exists() or not visitor_log.check_out(opened, sign_out, now):
            raise InputError(f"{opened.folder}: visit {sign_out} is not in the log, or is already signed out.")
        audit.note(opened, now, audit.TERMINAL, "Checked out a visitor", f"visit {sign_out}")
        _pass_on(opened)
        output.line("signed_out", f"Visit {sign_out} is signed out.", id=sign_out)
    elif undo_sign_out:
        if not opened.database.exists() or not visitor_log.undo_check_out(opened, undo_sign_out):
            raise InputError(f"{opened.folder}: visit {undo_sign_out} is not in the log, or is not signed out.")
        audit.note(opened, now, audit.TERMINAL, "Undid a sign-out", f"visit {undo_sign_out}")
        _pass_on(opened)
        output.line("signed_in", f"Visit {undo_sign_out} is back on the roll call.", id=undo_sign_out)
    else:
        with visitor_log.reading(opened) as log:
            entries = log.not_left() if inside else log.entries()
        _list(entries, now, export, caveat, output)


def _pass_on(site: "Site") -> None:
    from deploy.office.sharing.session import refresh

    if caveat := refresh(site):
        typer.echo(f"usher: {caveat}", err=True)


def _erase(site: "Site", who: str, now: datetime, output: Output) -> None:
    from deploy.office import audit
    from deploy.office.erasure.steps import erase

    report = erase(site, who, now.date())
    if site.database.exists():
        audit.note_erasure(site, now, audit.TERMINAL, report)
        _pass_on(site)
    if not report.found and not report.faults:
        raise InputError(" ".join([f'{site.folder}: the desk holds nothing under the name "{who}".', *report.notes]))
    done = f"Visits erased: {report.visits}. Recordings that they were taken out of: {report.recordings}."
    output.line(
        "erased",
        "\n".join([done, *report.notes, *(f"Not complete: {fault}" for fault in report.faults)]),
        visits=report.visits,
        segments=report.recordings,
        in_appointments=report.in_appointments,
        notes=report.notes,
        faults=report.faults,
    )
    raise typer.Exit(1 if report.faults else 0)


def _list(entries: list["LoggedVisit"], now: datetime, export: Path | None, caveat: str, output: Output) -> None:
    from deploy.office import export as exporting

    rows = [exporting.fields_of(entry, now) for entry in entries]
    if export:
        from deploy.office.erasure.files import EXPORT_START
        from deploy.runtime.overwriting import check_replaceable

        check_replaceable(export, EXPORT_START, "an export of visits")
        export.touch(mode=0o600)
        export.write_bytes(exporting.heading() + exporting.rows(entries, now))
    else:
        for entry, row in zip(entries, rows, strict=True):
            who = f"{entry.visitor}, to see {entry.host}"
            output.line("visit", f"{entry.id:>5}  {entry.arrived:%Y-%m-%d %H:%M}  {row['status']:<15}  {who}", **row)
    inside, overdue = (sum(row["status"] == status for row in rows) for status in ("in the building", "not signed out"))
    sentence = f"In the building: {inside}. Not signed out from earlier days: {overdue}.\n{caveat}".strip()
    output.line("summary", sentence, visits=len(rows), in_the_building=inside, not_signed_out=overdue, caveat=caveat)
