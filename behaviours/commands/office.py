"""What the desk asks of the back office, and what it hears back."""

from dataclasses import dataclass
from typing import ClassVar

from behaviours.commands.base import Command
from knowledge.desk.book import Claim, Finding, Match
from knowledge.desk.visits import Answer
from perception.percepts.base import Input


@dataclass(frozen=True)
class OfficeCommand(Command):
    port: ClassVar[str] = "office"


@dataclass(frozen=True)
class LookUp(OfficeCommand):
    claim: Claim


@dataclass(frozen=True)
class LookedUp(Input):
    claim: Claim
    finding: Finding


@dataclass(frozen=True)
class CheckIn(OfficeCommand):
    """Log the visit and queue the message to the host, as one. Repeating it changes nothing."""

    match: Match


@dataclass(frozen=True)
class CheckedIn(Input):
    """The visit is on disk. After a restart it is sent again for those whose host has yet to come."""

    visit: int
    host: str
    host_told: bool
    """False where the site has no address for the host."""
    due_in_s: float
    """Until the visitor counts as kept waiting; negative once they do."""
    match: Match | None = None
    """That of the command, if this answers one."""


@dataclass(frozen=True)
class CheckOut(OfficeCommand):
    """Fails unless exactly one visitor in the building fits."""

    claim: Claim


@dataclass(frozen=True)
class CheckedOut(Input):
    """They have signed out, at the desk or in the console, or have been erased."""

    visit: int


@dataclass(frozen=True)
class Remind(OfficeCommand):
    visit: int


@dataclass(frozen=True)
class AnnounceParcel(OfficeCommand):
    """Fails unless exactly one colleague fits, and has an address."""

    recipient: str


@dataclass(frozen=True)
class HostReplied(Input):
    visit: int
    answer: Answer


@dataclass(frozen=True)
class OfficeTrouble(Input):
    """Sent whenever it changes: what is wrong with the files or the messages, in words for staff."""

    text: str = ""
