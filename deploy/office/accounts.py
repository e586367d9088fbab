"""Who may use the staff pages."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["receptionist", "administrator"]


@dataclass(frozen=True)
class User:
    name: str
    role: Role

    def may(self, role: Role) -> bool:
        """An administrator may do all that a receptionist may."""
        return self.role in (role, "administrator")
