"""Beginning and ending an evacuation in the log, from which every desk of the site learns of it."""

from collections.abc import Iterator
from datetime import datetime

from behaviours.commands.office import CallTheRoll, CloseTheRoll, EvacuationLogged
from deploy.office import audit, delivery
from deploy.office.settings import OfficeSettings
from deploy.office.sharing import standing
from deploy.site.folder import Site
from knowledge.emergency.roll_call import LoggedEvacuation, RollCall
from knowledge.receiving.outbox import Message
from knowledge.receiving.visitor_log import VisitorLog
from knowledge.storage.database import transaction
from knowledge.storage.tables import outbox

SUBJECT = "roll call"
"""Of the wardens' message."""


class Evacuations:
    """What it changes is on disk when it returns. In a rehearsal no message is queued."""

    def __init__(self, site: Site, log: VisitorLog, *, rehearsal: bool = False) -> None:
        self._site, self._log, self._rehearsal = site, log, rehearsal
        self._roll_call, self._office = RollCall(log), site.table(OfficeSettings)
        self._told: EvacuationLogged | None = None

    def carry_out(self, order: CallTheRoll | CloseTheRoll, now: datetime) -> bool:
        """False if there was nothing to do. Either way, `news` then says how things stand."""
        self._told = None
        with transaction(self._log.database, lock=True):
            return self._begin(order, now) if isinstance(order, CallTheRoll) else self._end(order, now)

    def news(self) -> Iterator[EvacuationLogged]:
        """For the tree: what the log says, if that has changed."""
        current = self._roll_call.under_way()
        state = EvacuationLogged(current is not None, bool(current and current.drill))
        if state != self._told:
            if not current and any(one.subject == SUBJECT for one in self._log.outbox.pending()):
                with transaction(self._log.database, lock=True):
                    self._withdraw()
            self._told = state
            yield state

    def _begin(self, order: CallTheRoll, now: datetime) -> bool:
        secret = self._roll_call.begin(now, drill=order.drill)
        if not secret or not (current := self._roll_call.under_way()):
            return False
        audit.record(self._log.database, now, order.by, "Began a drill" if order.drill else "Began an evacuation")
        title = self._site.phrase("roll_call.drill_subject" if order.drill else "roll_call.subject")
        summary, names = self._contents(current)
        for number, warden in enumerate([] if self._rehearsal else delivery.wardens(self._office), 1):
            room = delivery.longest_text(warden, self._office) - len(title)
            text = _fitted("\n\n".join([*self._link(secret, number), summary]), names, room)
            self._log.outbox.post(Message(warden, title, text, now.timestamp(), urgent=True, subject=SUBJECT))
        return True

    def _end(self, order: CloseTheRoll, now: datetime) -> bool:
        if not (current := self._roll_call.under_way()):
            return False
        ticks = [one.tick for one in self._roll_call.roll(current) if one.counted]
        action = "Ended the drill" if current.drill else "Ended the evacuation"
        audit.record(self._log.database, now, order.by, action, f"{ticks.count(None)} of {len(ticks)} not ticked off")
        self._roll_call.end(now)
        self._withdraw()
        return True

    def _withdraw(self) -> None:
        """A message that has not gone by the end must not raise the alarm afterwards."""
        if not self._roll_call.under_way():
            self._log.database.execute(outbox.delete().where(outbox.c.subject == SUBJECT))

    def _link(self, secret: str, warden: int) -> list[str]:
        base = str(self._office.reply_url or "").rstrip("/")
        return [self._site.phrase("roll_call.link", link=f"{base}/roll-call/{secret}/{warden}")] if base else []

    def _contents(self, evacuation: LoggedEvacuation) -> tuple[str, list[str]]:
        """A summary, and a line for each name. The message has these too, since the desk's computer is inside."""
        phrase = self._site.phrase
        inside = [one.visit for one in self._roll_call.roll(evacuation) if one.counted]
        summary = phrase("roll_call.inside", time=evacuation.began.time(), count=len(inside))
        warning = [phrase("roll_call.incomplete")] if standing.caveat(self._site) else []
        names = (f"- {one.visitor} ({phrase('roll_call.host', host=one.host)})" for one in inside)
        return "\n".join([*warning, summary]), [" ".join(line.split()) for line in names]


def _fitted(text: str, lines: list[str], room: float) -> str:
    """The text whole, and as many of the lines as there is room for."""
    for line in lines:
        if len(f"{text}\n{line}\n...") > room:
            return f"{text}\n..."
        text += f"\n{line}"
    return text
