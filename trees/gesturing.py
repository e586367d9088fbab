"""Gesturing."""

from behaviours.desk import Desk
from trees.branches import Branches


def gesturing(desk: Desk) -> Branches:
    return Branches()
