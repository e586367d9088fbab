"""Reads demonstrations and plans, off the tick's thread."""

from behaviours.commands.base import Order, Start
from behaviours.imitation.commands import Think
from deploy.runtime.service import Computing, Service, Setup


class Thinking(Computing):
    ports = (Think.port,)

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(command := order.command, Think):
            self.answer(order.handle, lambda: command.think(order.handle))


def start(setup: Setup) -> Service:
    return Thinking(at_once=setup.virtual)
