"""Telling staff."""

from dataclasses import dataclass
from typing import ClassVar

from behaviours.commands.base import Command
from perception.percepts.base import Input

UNCONFIRMED = "not delivered yet"
"""The detail of an outcome: the office has taken the message, but nobody may be said to have been told."""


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


@dataclass(frozen=True)
class AlertDelivered(Input):
    """An alert on this subject has been accepted by one of the staff's addresses."""

    subject: str
