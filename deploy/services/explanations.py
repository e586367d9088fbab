"""Answers visitors' questions from the moments that it has followed, and keeps the recordings' index up to date."""

import logging
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from behaviours.commands.base import Order, Outcome, Start
from behaviours.explanations.answering import AskExplainer, Explanation
from deploy.runtime.extensions import builder
from deploy.runtime.remote import hosted
from deploy.runtime.service import Service, Setup
from deploy.site.erasures import Erasures
from knowledge.explanations.answers import Asker
from knowledge.explanations.explainer import Explainer
from perception.percepts.base import Input
from trees.engine.forking import chronicle_for
from trees.engine.moment import Moment
from trees.recording import index
from trees.recording.timeline import Sharing

log = logging.getLogger(__name__)
INDEX_EVERY_S, INDEXED_AT_ONCE = 20.0, 5


class Explaining(Service):
    def __init__(self, setup: Setup) -> None:
        self._site, self._erasures = setup.site, Erasures(setup.site)
        self._start_afresh()
        self._asked: dict[int, AskExplainer] = {}
        self._results: list[Input] = []
        self._thread = ThreadPoolExecutor(1)
        self._job: Future[None] | None = None if setup.virtual else self._thread.submit(self._explainer.lexicon.prepare)
        self._index_due = INDEX_EVERY_S

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(order.command, AskExplainer):
            self._asked[order.handle] = order.command

    def follow(self, moment: Moment) -> None:
        """A tick's orders come before its moment, so a question is answered with the tick that asked it."""
        if self._erasures.happened():
            self._start_afresh()
        if moment.notable or self._asked:
            self._chronicle.note(self._shared(replace(moment, costs={})))
        while self._asked:
            handle, ask = self._asked.popitem()
            try:
                answer = self._explainer.answer(ask.question, Asker(ask.person))
            except Exception as error:
                # A restart would forget the visits under way.
                log.exception("a question could not be answered")
                self._results.append(Outcome(handle, False, repr(error)))
            else:
                evidence = tuple(item.plain() for item in answer.evidence)
                found = Explanation(handle, answer.kind, answer.text, evidence, answer.follow_ups)
                self._results += [found, Outcome(handle)]

    def poll(self, t: float) -> Iterable[Input]:
        if self._job and self._job.done() and t >= self._index_due:
            if error := self._job.exception():
                log.warning("%s", error)
            self._index_due = t + INDEX_EVERY_S
            self._job = self._thread.submit(index.update, self._site.recordings, INDEXED_AT_ONCE)
        results, self._results = self._results, []
        return results

    def close(self) -> None:
        self._thread.shutdown()

    def _start_afresh(self) -> None:
        self._chronicle = chronicle_for(self._site.config, build=builder(self._site))
        self._explainer, self._shared = Explainer(self._chronicle.record, self._chronicle.voice), Sharing()


def start(setup: Setup) -> Service:
    return hosted(f"{__name__}:Explaining", setup, (AskExplainer.port,), follows=True)
