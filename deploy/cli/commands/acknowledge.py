"""`usher acknowledge`."""

from typing import Annotated

import typer

from deploy.cli.options import SiteArgument
from deploy.runtime.output import JsonFlag, Output

app = typer.Typer()


@app.command()
def acknowledge(
    site: SiteArgument = None,
    all_clear: Annotated[bool, typer.Option("--all-clear", help="Also send the desk back to its work.")] = False,
    json: JsonFlag = False,
) -> None:
    """Say that you have seen an emergency alert, so that it is not repeated."""
    from behaviours.emergency.reports import Acknowledged, AllClear
    from deploy.office.acknowledgements import leave_for_desk
    from deploy.site.folder import open_site

    leave_for_desk(open_site(site), AllClear if all_clear else Acknowledged)
    sentence = "Any emergency that has been reported so far is " + ("ended." if all_clear else "acknowledged.")
    Output(json).line("acknowledged", sentence, all_clear=all_clear)
