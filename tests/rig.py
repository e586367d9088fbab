"""A tree ticked by hand, with a robot that finishes each command after a second."""

from datetime import UTC, datetime, timedelta
from functools import cache

from behaviours.commands.base import Cancel, Outcome, Start
from behaviours.commands.robot import Ability, Freeze, Rest, RobotState
from behaviours.config import TreeConfig
from behaviours.perceiving.routing import open_question
from deploy.services.understanding.site_words import Buttons, words_for
from knowledge.understanding.interpreter import Interpreter
from perception.percepts.people import Engagement, People, Person
from perception.percepts.speech import Heard
from trees.engine.engine import TICK_S, Engine
from trees.recording.format import Header
from trees.recording.writer import Recorder
from trees.root import usher

MONDAY = datetime(2027, 1, 4, 9, 0, tzinfo=UTC)
HEALTHY = RobotState(linked=True, abilities=tuple(Ability), battery=90.0)


def person(id_=1, distance=1.2, engagement=Engagement.ENGAGED):
    return Person(id_, (distance, 0.0, 1.6), distance, 0.0, engagement)


@cache
def _interpreter(settings):
    return Interpreter(words_for(TreeConfig.model_validate_json(settings)))


def understood(engine, inputs):
    """The inputs, with the meaning of any words among them in the same tick."""
    config, asking, meanings = engine.desk.config, open_question(engine.state.board), []
    for heard in (one for one in inputs if isinstance(one, Heard)):
        settings = config.model_dump_json(include={"reception", "phrases"})
        meanings.append(Buttons(config).meaning(heard, asking) or _interpreter(settings).interpret(heard, asking))
    return [*inputs, *meanings]


class Rig:
    def __init__(self, build=usher, began=MONDAY, **settings):
        self.engine, self.began = Engine(TreeConfig(**settings), build), began
        self.moments, self.live, self._due = [], {}, {}
        self._first = [HEALTHY]

    @property
    def t(self):
        return round(len(self.moments) * TICK_S, 3)

    def tick(self, *inputs):
        t, first, self._first = self.t, self._first, []
        done = [Outcome(handle) for handle in list(self._due) if self._due[handle] <= t and self._due.pop(handle)]
        moment = self.engine.tick(
            t, self.began + timedelta(seconds=t), [*first, *done, *understood(self.engine, inputs)]
        )
        for order in moment.orders:
            if isinstance(order, Cancel):
                del self.live[order.handle]
            else:
                self.live[order.handle] = order.command
                if not isinstance(order.command, Freeze | Rest):
                    self._due[order.handle] = t + 1.0
        self.moments.append(moment)
        return moment

    def run(self, seconds, *people):
        for _ in range(round(seconds / TICK_S)):
            self.tick(People(self.t, people))

    def decided(self, action):
        return [decision for moment in self.moments for decision in moment.decisions if decision.action == action]

    def sent(self, kind):
        orders = [order for moment in self.moments for order in moment.orders]
        return [order.command for order in orders if isinstance(order, Start) and isinstance(order.command, kind)]

    def holding(self, kind):
        return any(isinstance(command, kind) for command in self.live.values())

    def record(self, path):
        recorder = Recorder(path, Header(self.engine.desk.config, self.engine.spec, self.began))
        for moment in self.moments:
            recorder.write(moment)
        recorder.close()
        return path
