"""Offering."""

from behaviours.desk import Desk
from trees.branches import Branches


def offering(desk: Desk) -> Branches:
    return Branches()
