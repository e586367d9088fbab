"""Learns what cues mean, off the tick's thread."""

from behaviours.commands.base import Order, Start
from behaviours.nonverbal.offer import CuesLearned, LearnCues
from deploy.runtime.service import Computing, Service, Setup
from knowledge.nonverbal.mind import learn


class LearningCues(Computing):
    ports = (LearnCues.port,)

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(command := order.command, LearnCues):
            self.answer(order.handle, lambda: CuesLearned(learn(command.mind, command.episode)))


def start(setup: Setup) -> Service:
    return LearningCues(at_once=setup.virtual)
