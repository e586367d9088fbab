"""`usher evacuate`."""

from contextlib import closing
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from deploy.cli.options import SiteArgument
from deploy.runtime.output import JsonFlag, Output

if TYPE_CHECKING:
    from deploy.site.folder import Site
    from knowledge.receiving.visitor_log import VisitorLog

app = typer.Typer()


@app.command()
def evacuate(
    site: SiteArgument = None,
    drill: Annotated[bool, typer.Option("--drill", help="Tell everyone that it is a drill.")] = False,
    end: Annotated[bool, typer.Option("--end", help="End the evacuation or the drill.")] = False,
    json: JsonFlag = False,
) -> None:
    """Stop check-ins at every desk, give the way out, and send the wardens the roll call."""
    from behaviours.commands.office import CallTheRoll, CloseTheRoll
    from deploy.office.audit import TERMINAL
    from deploy.office.evacuation.orders import Evacuations
    from deploy.office.sharing import session
    from deploy.site.folder import open_site
    from knowledge.emergency.roll_call import RollCall
    from knowledge.receiving.visitor_log import VisitorLog

    opened, output = open_site(site, extended=False), Output(json)
    with closing(VisitorLog(opened.database, opened.zone)) as log:
        # A running desk keeps the log up to date, and its evacuation must not wait for a server that hangs.
        if not opened.is_occupied:
            session.refresh(opened)
        order = CloseTheRoll(TERMINAL) if end else CallTheRoll(drill, TERMINAL)
        changed = Evacuations(opened, log).carry_out(order, datetime.now(opened.zone))
        told = "" if end else _see_to_the_wardens(opened, log)
        caveat = session.refresh(opened)
        current = (roll_call := RollCall(log)).under_way()
        missing = [one.visit for one in roll_call.roll(current) if one.counted and not one.tick] if current else []
    if current:
        kind, state = "A drill" if current.drill else "An evacuation", "has begun" if changed else "is under way"
        sentences = [f"{kind} {state}.", told, f"Visitors not ticked off: {len(missing)}."]
    else:
        sentences = ["The evacuation is ended." if changed else "No evacuation is under way."]
    sentences.append(caveat and f"Other desks may not have heard of this. {caveat}")
    output.line(
        "evacuation",
        " ".join(filter(None, sentences)),
        under_way=current is not None,
        drill=bool(current and current.drill),
        changed=changed,
        missing=len(missing),
        incomplete=bool(caveat),
    )
    for visit in missing:
        sentence = f"{visit.visitor}, visiting {visit.host}"
        output.line("missing", sentence, visit=visit.id, visitor=visit.visitor, host=visit.host)


def _see_to_the_wardens(site: "Site", log: "VisitorLog") -> str:
    """Sends their message, if no desk is running to do that. Returns what has come of it."""
    from deploy.office import delivery
    from deploy.office.dispatcher import Dispatcher
    from deploy.office.evacuation.orders import SUBJECT
    from deploy.office.settings import OfficeSettings

    if not delivery.wardens(site.table(OfficeSettings)):
        return "Nobody is sent the roll call: name the wardens in office.wardens."
    if site.is_occupied:
        return "The desk sends the wardens the roll call."
    Dispatcher(log.database, site, lambda: False).close(datetime.now(site.zone))
    is_unsent = any(message.subject == SUBJECT for message in log.outbox.pending())
    sent = "Not every warden could be sent the roll call" if is_unsent else "The wardens have been sent the names"
    return f"{sent}. No desk is running here, so a link to this computer does not work."
