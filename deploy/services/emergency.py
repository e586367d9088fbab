"""Bringing `usher acknowledge` to the running desk."""

from collections.abc import Iterator

from deploy.office.acknowledgements import collect
from deploy.runtime.service import Service, Setup
from perception.percepts.base import Input

EVERY_S = 0.5


class Acknowledgements(Service):
    def __init__(self, setup: Setup) -> None:
        self._site, self._due = setup.site, 0.0

    def poll(self, t: float) -> Iterator[Input]:
        if t >= self._due:
            self._due = t + EVERY_S
            yield from collect(self._site)


def start(setup: Setup) -> Service:
    return Acknowledgements(setup)
