"""The state of the devices that the desk hears and speaks through."""

from dataclasses import dataclass
from typing import Literal

from perception.percepts.base import Input

Device = Literal["microphone", "speaker"]


@dataclass(frozen=True)
class DeviceState(Input):
    """Sent when a device is lost, and again when it is back."""

    device: Device
    fault: str = ""
    """In words for staff. Empty while it works."""
