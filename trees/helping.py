"""Helping."""

from behaviours.desk import Desk
from trees.branches import Branches


def helping(desk: Desk) -> Branches:
    return Branches()
