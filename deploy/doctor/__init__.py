"""`usher doctor`. Each module here has `findings(site)`, which checks one part of a site."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    text: str
    """What was found and, for a fault, how to mend it."""
