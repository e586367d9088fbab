"""Telling staff."""

from dataclasses import dataclass
from typing import ClassVar

from behaviours.commands.base import Command


@dataclass(frozen=True)
class Alert(Command):
    """A silent message to staff. It shows in the console, and goes to the addresses that the site names."""

    port: ClassVar[str] = "notifier"
    title: str
    text: str
    urgent: bool = False
