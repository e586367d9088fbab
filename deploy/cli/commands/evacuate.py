"""`usher evacuate`."""

from contextlib import ExitStack, closing
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from deploy.cli.options import SiteArgument
from deploy.runtime.output import JsonFlag, Output
from perception.errors import InputError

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
    from deploy.office.evacuation.orders import Evacuations, is_incomplete
    from deploy.site.folder import open_site
    from knowledge.emergency.roll_call import RollCall
    from knowledge.receiving.visitor_log import VisitorLog

    opened, output = open_site(site, extended=False), Output(json)
    with closing(VisitorLog(opened.database, opened.zone)) as log:
        order = CloseTheRoll(TERMINAL) if end else CallTheRoll(drill, TERMINAL)
        changed = Evacuations(opened, log).carry_out(order, datetime.now(opened.zone))
        current = (roll_call := RollCall(log)).under_way()
        if current is None:
            sentence = "The evacuation is ended." if changed else "No evacuation is under way."
            output.line("evacuation", sentence, under_way=False, changed=changed)
            return
        missing = [one.visit for one in roll_call.roll(current) if one.counted and not one.tick]
        incomplete = is_incomplete(opened, log)
        sentences = [
            f"{'A drill' if current.drill else 'An evacuation'} {'has begun' if changed else 'is under way already'}.",
            _send_if_no_desk_will(opened, log),
            opened.phrase("roll_call.incomplete") if incomplete else "",
            f"Visitors not ticked off: {len(missing)}.",
        ]
    facts = {"drill": current.drill, "missing": len(missing), "incomplete": incomplete}
    output.line("evacuation", " ".join(filter(None, sentences)), under_way=True, changed=changed, **facts)
    for visit in missing:
        sentence = f"{visit.visitor}, visiting {visit.host}"
        output.line("missing", sentence, visit=visit.id, visitor=visit.visitor, host=visit.host)


def _send_if_no_desk_will(site: "Site", log: "VisitorLog") -> str:
    """Returns what has come of the wardens' message."""
    from deploy.office import delivery
    from deploy.office.dispatcher import Dispatcher
    from deploy.office.evacuation.orders import SUBJECT
    from deploy.office.settings import OfficeSettings

    if not delivery.wardens(site.table(OfficeSettings)):
        return "Nobody is sent the roll call: name the wardens in office.wardens."
    with ExitStack() as stack:
        try:
            stack.enter_context(site.occupied())
        except InputError:
            return "The desk sends the wardens the roll call."
        Dispatcher(log.database, site).close(datetime.now(site.zone))
    is_unsent = any(message.subject == SUBJECT for message in log.outbox.pending())
    sent = "Not every warden could be sent the roll call" if is_unsent else "The wardens have been sent the names"
    return f"{sent}. No desk is running here, so the link does not work and nobody is given the way out."
