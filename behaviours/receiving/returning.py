"""Telling someone who has checked in where their meeting is, also when they have come back to the desk."""

from py_trees.common import Status

from behaviours.desk import Desk
from behaviours.leaves.action import Action
from behaviours.leaves.condition import condition
from behaviours.perceiving.people import SERVING
from behaviours.receiving.answers import is_like
from behaviours.receiving.guests import FORMER, WAITING
from behaviours.receiving.screen import topic_called
from behaviours.receiving.visit import UNCHECKED, VISIT, VisitLeaf
from knowledge.reasons.facts import Fact
from knowledge.receiving.directory import Match


def _room(desk: Desk) -> str | None:
    """None unless they have just checked in, have stayed in view since, or have given both names or the code."""
    visit, serving = desk.board.present(VISIT), desk.board[SERVING]
    if visit.checked_in:
        return visit.checked_in.room if visit.checked_in.due else ""
    if isinstance(match := visit.finding, Match) and (visit.claim.code or is_like(visit.claim.host, match.host)):
        return match.room
    guests = (*desk.board[WAITING], *desk.board[FORMER])
    return next((guest.room for guest in guests if serving is not None and guest.person == serving), None)


@condition
def is_their_visit_known(desk: Desk) -> Fact:
    """The robot knows which visit in the log is theirs."""
    return Fact("their visit known", _room(desk) is not None)


class NoteRoom(VisitLeaf, Action):
    """Have the site's directions to the room given, or else its name."""

    def act(self) -> Status:
        room = _room(self.desk) or ""
        if topic := topic_called(self.desk.config, room):
            self.done(topic=str(topic.title))
        else:
            self.done(remark="visit.room" if room else "remark.no_room", subject=room)
        return Status.SUCCESS


class StartCheckIn(VisitLeaf, Action):
    """They are not in the log, so they check in with the details that they have given."""

    def act(self) -> Status:
        self.board.amend(VISIT, purpose="check_in", **UNCHECKED)
        return Status.SUCCESS
