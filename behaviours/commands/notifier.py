"""Telling staff."""

from dataclasses import dataclass
from typing import ClassVar

from behaviours.commands.base import Command
from perception.percepts.base import Input


@dataclass(frozen=True)
class Alert(Command):
    """A silent message to staff. It shows in the console, and goes to the addresses that the site names."""

    port: ClassVar[str] = "notifier"
    title: str
    text: str
    urgent: bool = False
    subject: str = ""
    """What it is about, where the tree follows it up. It replaces an unsent alert on the same subject."""


@dataclass(frozen=True)
class AlertDelivered(Input):
    """An alert on this subject has been accepted by one of the staff's addresses."""

    subject: str
