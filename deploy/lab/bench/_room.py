"""A noisy lobby with a microphone in it, before the real tree and office."""

import math
import time
from collections.abc import Iterator
from datetime import datetime

import numpy as np

from behaviours.commands.base import Order, Start
from behaviours.kiosk.channels import Expect
from deploy.lab.bench._voices import Samples
from deploy.office.sources import Sources
from deploy.office.text_desk import TextDesk
from deploy.runtime.service import Service
from deploy.services.speech.vocabulary import expectation, names_in
from deploy.services.speech.worker import listener_of
from deploy.site.folder import Site
from perception.percepts.base import Input
from perception.percepts.people import Engagement, Person
from perception.percepts.speech import Heard
from perception.speech.vad import BLOCK, BLOCK_S, RATE
from trees.engine.engine import TICK_S
from trees.engine.moment import Moment

VISITOR = Person(1, (1.2, 0.0, 1.6), 1.2, 0.0, Engagement.ENGAGED)
PATIENCE_S = 1.5


class Room(Service):
    """Time is simulated, except that, if `timed`, what the listener spends on a block delays what it hears next."""

    ports = (Expect.port,)

    def __init__(self, site: Site, now: datetime, noise: Samples, *, timed: bool = True) -> None:
        self._timed = timed
        self.desk, self.noise = TextDesk(site, now, rehearsal=True), noise
        self.listener = listener_of(site, names_in(Sources(site, now).book))
        self._policy = site.policy
        self.listener.expect(expectation(Expect(), self._policy), in_visit=False)
        self._voice: Samples = np.zeros(0)
        self._blocks, self._busy_until = 0, 0.0
        self._pending: list[tuple[float, Heard]] = []
        self.heard: list[Heard] = []
        self.delays_s: list[float] = []
        """From the end of each utterance that was understood to the start of the reply."""
        self.desk.loop.services = [*self.desk.loop.services, self]
        self.wait(1.0)

    def send(self, order: Order) -> None:
        if isinstance(order, Start) and isinstance(expect := order.command, Expect):
            self.listener.expect(expectation(expect, self._policy), in_visit=expect.in_visit)

    def poll(self, t: float) -> Iterator[Input]:
        while (end := (self._blocks + 1) * BLOCK_S) <= t:
            at, self._blocks = self._blocks * BLOCK % len(self.noise), self._blocks + 1
            voice, self._voice = self._voice[:BLOCK], self._voice[BLOCK:]
            block = self.noise[at : at + BLOCK] + np.pad(voice, (0, BLOCK - len(voice)))
            began = time.process_time()
            heard = self.listener.take(end, block.clip(-32768, 32767).astype(np.int16))
            self._busy_until = max(self._busy_until, end) + self._timed * (time.process_time() - began)
            self._pending += [(self._busy_until, heard)] if heard else []
        while self._pending and self._pending[0][0] <= t:
            self.heard.append(self._pending.pop(0)[1])
            yield self.heard[-1]

    def wait(self, seconds: float) -> list[Moment]:
        return [self.desk.tick() for _ in range(math.ceil(seconds / TICK_S))]

    def hear(self, voice: Samples) -> str:
        """Someone speaks, and stops if the robot does. Returns all that it says before it waits again."""
        desk, self._voice, earlier = self.desk, voice, len(self.heard)
        ends_at = desk.t + len(voice) / RATE
        while len(self.heard) == earlier and desk.t < ends_at + PATIENCE_S:
            moments = [desk.tick()]
        self._voice = np.zeros(0)
        moments += self.wait(0.6)
        replies = [moment for moment in moments if moment.said]
        if replies and self.heard[earlier:] and self.heard[earlier].text and replies[0].t > ends_at:
            self.delays_s.append(replies[0].t - ends_at)
        desk.moments.clear()
        return " ".join(words for moment in replies for words in moment.said)

    def leave(self) -> None:
        if self.desk.visit:
            self.desk.say(Heard("Cancel", "kiosk"))
        self.desk.lobby.people = ()
        self.wait(0.5)

    def close(self) -> None:
        self.desk.close()
