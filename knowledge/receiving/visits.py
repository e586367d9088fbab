"""A visit, as the log holds it."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Literal

Answer = Literal["coming", "five minutes", "cannot come"]
LINK_LASTS = timedelta(hours=2)
OVERNIGHT = timedelta(hours=8)


def inside_since(now: datetime) -> float:
    """Today's visitors count as in the building, and so do those of a visit that runs past midnight."""
    return min(datetime.combine(now, time(), now.tzinfo), now - OVERNIGHT).timestamp()


@dataclass(frozen=True)
class LoggedVisit:
    id: int
    visitor: str
    host: str
    host_key: str
    """Tells the host from a namesake."""
    room: str
    token: str
    """The secret in the host's reply link."""
    answer: Answer | None
    arrived: datetime
    due: datetime | None
    """None for a walk-in."""
    answered: datetime | None
    left: datetime | None
    uid: str = ""
    """Random, and the same at every desk. Other shared tables refer to the visit by it."""
    desk: str = ""
    """The name of the entrance, where there are several."""
    here: bool = True
    """Whether they checked in at this desk, which then looks after their wait."""
    skew_s: float = 0.0
    """How far this computer's clock is ahead of the one that dated their arrival."""
    kind: str = ""
    company: str = ""
    details: tuple[tuple[str, str], ...] = ()
    """The label and the value of each of the site's own fields."""
    agreement: str = ""
    """The version that they accepted."""
    agreed_at: datetime | None = None

    @property
    def waiting_since(self) -> datetime:
        """An early visitor is not being kept waiting."""
        return max(self.arrived, self.due or self.arrived)

    def status(self, now: datetime) -> Literal["in the building", "signed out", "not signed out"]:
        if self.left:
            return "signed out"
        return "in the building" if self.arrived.timestamp() + self.skew_s >= inside_since(now) else "not signed out"
