"""What the desk asks of the back office, its alerts to staff, and what it hears back."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar, Literal

from behaviours.commands.base import Command
from knowledge.receiving.directory import Claim, Finding, Match
from knowledge.receiving.visits import Answer
from perception.percepts.base import Input

UNCONFIRMED = "not delivered yet"
"""The detail of an outcome: the office has taken the message, but nobody may be said to have been told."""


@dataclass(frozen=True)
class OfficeCommand(Command):
    port: ClassVar[str] = "office"


@dataclass(frozen=True)
class LookUp(OfficeCommand):
    claim: Claim


@dataclass(frozen=True)
class FindRecipient(OfficeCommand):
    """Of a delivery. It changes nothing, and is answered like a look-up."""

    claim: Claim


@dataclass(frozen=True)
class LookedUp(Input):
    claim: Claim
    finding: Finding


@dataclass(frozen=True)
class CheckIn(OfficeCommand):
    """Log the visit and queue the message to the host, as one. Repeating it changes nothing."""

    match: Match
    kind: str = ""
    """Of visit, which the host is told."""
    company: str = ""
    details: tuple[tuple[str, str], ...] = ()
    """The label and the answer of each further field that the site asks for."""
    agreement: str = ""
    """The version that they accepted."""
    agreed_at: datetime | None = None


@dataclass(frozen=True)
class CheckedIn(Input):
    """The visit is on disk. After a restart it is sent again for those whose host has yet to come."""

    visit: int
    host: str
    host_told: bool
    """False where the site has no address for the host, or it has refused earlier messages."""
    due_in_s: float
    """Until the visitor counts as kept waiting; negative once they do."""
    match: Match | None = None
    """That of the command, if this answers one."""
    arrived: str = ""
    """The time of day, by which visitors to one host are told apart."""
    why: str = ""
    """For staff: how the host's address has refused."""
    staff_reachable: bool = True
    """False at a desk with neither a console nor an address for staff."""
    sought: bool = False
    """Staff were asked to find the host before the desk restarted."""


@dataclass(frozen=True)
class HostUnreached(Input):
    """A message about this visit, or else about a delivery, has not reached its host."""

    visit: int | None
    host: str
    why: str
    for_good: bool = True
    """False while the office is still trying."""

    @staticmethod
    def subject(visit: int) -> str:
        """A line of the subject of the alert about it, which the office takes back if the message arrives first."""
        return f"host of visit {visit}"


@dataclass(frozen=True)
class FindLeaver(OfficeCommand):
    """Changes nothing."""

    claim: Claim


@dataclass(frozen=True)
class LeaverFound(Input):
    claim: Claim
    finding: Match | Literal["host", "unknown visitor"]
    visit: int | None = None


@dataclass(frozen=True)
class CheckOut(OfficeCommand):
    """Sign out the visit that was read back or, with none given, the only one that fits."""

    claim: Claim
    visit: int | None = None


@dataclass(frozen=True)
class CheckedOut(Input):
    """They have signed out, at the desk or in the console, or have been erased."""

    visit: int


@dataclass(frozen=True)
class Remind(OfficeCommand):
    """Its outcome waits a few seconds for the host's address to accept it, and is `UNCONFIRMED` if it has not."""

    visit: int
    others: tuple[int, ...] = ()
    """More who wait for the same host."""
    in_view: bool = True
    """False if they may have been fetched already."""


@dataclass(frozen=True)
class AnnounceParcel(OfficeCommand):
    """Fails unless exactly one colleague fits, and has an address."""

    recipient: str
    errand: str = ""
    """Tells a second parcel from the same one, announced again after an interruption."""
    host_key: str = ""
    """Whom a look-up has found, and the courier has agreed to."""
    kind: str = ""


@dataclass(frozen=True)
class KeepQuestion(OfficeCommand):
    """Keep a question that the desk could not answer for staff, less any name that is still in it."""

    text: str


@dataclass(frozen=True)
class HostReplied(Input):
    visit: int
    answer: Answer
    host: str = ""
    arrived: str = ""
    """These two serve where the tree has forgotten the visit."""


@dataclass(frozen=True)
class CallTheRoll(OfficeCommand):
    """Log an evacuation and queue the wardens' message, as one. Repeating it changes nothing."""

    drill: bool = False
    by: str = ""


@dataclass(frozen=True)
class CloseTheRoll(OfficeCommand):
    """Log that the evacuation is over."""

    by: str = ""


@dataclass(frozen=True)
class EvacuationLogged(Input):
    """What the log says, for the whole site. Sent at the start, after either command, and whenever it changes."""

    under_way: bool
    drill: bool = False


@dataclass(frozen=True)
class OfficeTrouble(Input):
    """Sent whenever it changes: what is wrong with the files or the messages, in words for staff, a line each."""

    text: str = ""


@dataclass(frozen=True)
class Alert(Command):
    """A silent message to staff. It shows in the console, and goes to the addresses that the site names."""

    port: ClassVar[str] = "notifier"
    title: str
    text: str
    urgent: bool = False
    subject: str = ""
    """What it is about, where the tree follows it up. It replaces an unsent alert on the same subject."""
    acknowledge: bool = False
    """With `office.reply_url`, the message ends with a link by which staff can acknowledge it."""
    visits: tuple[int, ...] = ()
    """If given, it is sent only while one of these visitors is signed in and their host has not answered since."""
    lasts_s: float | None = None
    """If given, it is dropped when it cannot be sent within this long."""
    confirm: bool = False
    """The outcome waits a few seconds for an address to accept it, and is `UNCONFIRMED` if none has."""
    once: bool = False
    """Each line of the subject is a standing trouble, of which staff are not told again after a restart."""


@dataclass(frozen=True)
class AlertDelivered(Input):
    """An alert on this subject has been accepted by one of the staff's addresses."""

    subject: str
