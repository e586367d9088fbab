"""Courtesy."""

from behaviours.desk import Desk
from trees.branches import Branches


def courtesy(desk: Desk) -> Branches:
    return Branches()
