"""Answers visitors' questions from the moments that it has followed."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from behaviours.commands.base import Order, Outcome, Start
from behaviours.explanations.answering import AskExplainer, Explanation
from deploy.runtime.extensions import builder
from deploy.runtime.remote import hosted
from deploy.runtime.service import Service, Setup
from deploy.site.erasures import Erasures
from knowledge.explanations.answers import Asker
from perception.percepts.base import Input
from trees.engine.forking import explainer_for
from trees.engine.moment import Moment
from trees.recording.timeline import Sharing

log = logging.getLogger(__name__)


class Explaining(Service):
    def __init__(self, setup: Setup) -> None:
        self._site, self._erasures = setup.site, Erasures(setup.site)
        self._start_afresh()
        self._asked: dict[int, AskExplainer] = {}
        self._results: list[Input] = []

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(order.command, AskExplainer):
            self._asked[order.handle] = order.command

    def follow(self, moment: Moment) -> None:
        """A tick's orders come before its moment, so a question is answered with the tick that asked it."""
        if self._erasures.happened():
            self._start_afresh()
        self._explainer.note(self._shared(replace(moment, costs={})))
        while self._asked:
            handle, ask = self._asked.popitem()
            try:
                answer = self._explainer.answer(ask.question, Asker(ask.person))
            except Exception as error:
                # A restart would forget all that there is to explain.
                log.exception("a question could not be answered")
                self._results.append(Outcome(handle, False, repr(error)))
            else:
                evidence = tuple(item.plain() for item in answer.evidence)
                self._results += [Explanation(handle, answer.kind, answer.text, evidence), Outcome(handle)]

    def poll(self, t: float) -> Iterable[Input]:
        results, self._results = self._results, []
        return results

    def _start_afresh(self) -> None:
        self._explainer, self._shared = explainer_for(self._site.config, build=builder(self._site)), Sharing()


def start(setup: Setup) -> Service:
    return hosted(f"{__name__}:Explaining", setup, (AskExplainer.port,), follows=True)
