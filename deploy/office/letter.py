"""What is handed to a mail server or a chat service, and what can go wrong with it."""

import secrets
import threading
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Letter:
    title: str
    text: str
    urgent: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    """The same at every try, so that a mailbox can drop a copy."""
    handed_over: threading.Event = field(default_factory=threading.Event, compare=False)
    """Set once the mail server has all of it, and only its answer is missing."""


@dataclass(frozen=True)
class Failure:
    cause: str
    """A clause for staff. It holds no secret."""
    permanent: bool = False
    """The address was refused for good."""
    may_have_arrived: bool = False
    """It was handed over and never answered, so another try could make a copy."""
