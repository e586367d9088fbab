"""`usher database`, `usher backup` and `usher restore`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from deploy.cli.options import SiteArgument
from deploy.runtime.output import JsonFlag, Output
from perception.errors import InputError

if TYPE_CHECKING:
    from deploy.site.folder import Site

app = typer.Typer()


@app.command()
def database(
    site: SiteArgument = None,
    to: Annotated[
        str | None,
        typer.Option(metavar="postgresql|URL|sqlite", help="Move the log to database.url, to this server, or back."),
    ] = None,
    forget: Annotated[str | None, typer.Option(metavar="ENTRANCE", help="Stop waiting for one that is gone.")] = None,
    json: JsonFlag = False,
) -> None:
    """List the entrances that share the visitor log, or move it between SQLite and PostgreSQL."""
    from deploy.office.sharing import moving, standing
    from deploy.site.folder import open_site

    opened, output = open_site(site, extended=False), Output(json)
    if to is not None and forget is not None:
        raise InputError("--to and --forget each stand alone.")
    if to is not None:
        _move(opened, to, output)
    elif forget is not None:
        moving.forget(opened, forget)
        output.line("forgotten", f"The other desks have stopped waiting for {forget}.", entrance=forget)
    elif not standing.server_url(opened):
        output.line("summary", f"The log is in {opened.database}, and is not shared.", database="sqlite", entrances=0)
    else:
        _list(opened, output)


def _move(site: "Site", to: str, output: Output) -> None:
    from deploy.office.erasure.elsewhere import erase_as_asked
    from deploy.office.sharing import moving
    from deploy.office.sharing.settings import checked_url
    from knowledge.storage.sharing.server import place_of

    if site.state != site.folder:
        raise InputError("the built-in example keeps nothing; name a site.")
    if to.lower() == "sqlite":
        count = moving.unshare(site)
        for fault in erase_as_asked(site):
            typer.echo(f"usher: an erasure that another desk made is not complete here: {fault}", err=True)
        sentence = f"The log is in {site.database} alone. Visits: {count}. The server's copy has been left as it is."
        output.line("moved", sentence, database="sqlite", visits=count)
        return
    try:
        url = moving.required_url(site) if to.lower() in ("postgresql", "postgres") else checked_url(to)
    except ValueError as error:
        raise InputError(f"--to takes sqlite, postgresql or a server's address; {error}.") from None
    count = moving.share(site, url)
    output.line(
        "moved", f"The log is shared through {place_of(url)}. Visits: {count}.", database="postgresql", visits=count
    )


def _list(site: "Site", output: Output) -> None:
    from deploy.office.sharing import moving
    from deploy.office.sharing.session import MISSED_S
    from knowledge.storage.sharing.server import place_of

    for one in (known := moving.listed(site)):
        state = "stopped" if one.stopped else "silent" if one.silent_s > MISSED_S else "running"
        output.line("entrance", f"{state:<8} {one.name}", name=one.name, state=state, silent_s=round(one.silent_s))
    sentence = f"The log is shared through {place_of(moving.required_url(site))}. Entrances: {len(known)}."
    output.line("summary", sentence, database="postgresql", entrances=len(known))


@app.command()
def backup(
    site: Path,
    file: Path,
    recordings: Annotated[bool, typer.Option(help="Include the finished recordings.")] = True,
    json: JsonFlag = False,
) -> None:
    """Copy a site into one file, whether or not its desk is running."""
    from deploy.office.backup import back_up
    from deploy.office.erasure.elsewhere import brought_up_to_date
    from deploy.site.folder import open_site

    caveat = brought_up_to_date(opened := open_site(site, extended=False))
    files = back_up(opened, file, recordings=recordings)
    note = f"\nIt holds this desk's copy of the log. {caveat}" if caveat else ""
    Output(json).line("backup", f"Wrote {file}. Files: {files}.{note}", file=str(file), files=files, caveat=caveat)


@app.command()
def restore(file: Path, folder: Annotated[Path, typer.Argument(metavar="DIR")], json: JsonFlag = False) -> None:
    """Make a site from a backup. What the folder holds is first moved to one beside it."""
    from deploy.office import backup

    done = backup.restore(file, folder)
    note = f" What it held before is in {done.replaced}." if done.replaced else ""
    replaced = str(done.replaced or "")
    Output(json).line(
        "restore",
        f"Restored {folder}. Files: {done.files}.{note}",
        folder=str(folder),
        files=done.files,
        replaced=replaced,
    )
