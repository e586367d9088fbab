"""Imitating."""

from behaviours.desk import Desk
from trees.branches import Branches


def imitating(desk: Desk) -> Branches:
    return Branches()
