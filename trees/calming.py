"""Calming."""

from behaviours.desk import Desk
from trees.branches import Branches


def calming(desk: Desk) -> Branches:
    return Branches()
