"""Explaining."""

from behaviours.desk import Desk
from trees.branches import Branches


def explaining(desk: Desk) -> Branches:
    return Branches()
