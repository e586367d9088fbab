"""Learns what cues mean, off the tick's thread."""

from behaviours.commands.base import Order, Start
from behaviours.nonverbal.offer import LearnCues, learned
from deploy.runtime.service import Computing, Service, Setup


class LearningCues(Computing):
    ports = (LearnCues.port,)

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(command := order.command, LearnCues):
            self.answer(order.handle, lambda: learned(command.mind.after(command.episode)))


def start(setup: Setup) -> Service:
    return LearningCues(at_once=setup.virtual)
