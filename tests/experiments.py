"""An experiment on the real tree and a clock that the test moves, with a participant who does as told."""

from contextlib import ExitStack, closing
from dataclasses import replace

from behaviours.commands.base import Outcome, Start
from deploy.runtime.clock import Clock
from deploy.runtime.loop import Loop
from deploy.runtime.service import Service, Setup
from deploy.services.experiments.conditions import treatments
from deploy.services.experiments.data import DataFolder
from deploy.services.experiments.plan import read_plan
from deploy.services.experiments.runner import ExperimenterAct, Runner
from deploy.services.kiosk.display import Answered
from deploy.site.folder import open_site
from perception.percepts.people import People
from tests.rig import HEALTHY, MONDAY, person
from trees.engine.engine import Engine

STUDY = """\
title = "Greeting <b>distance</b>"
design = "within"
participants = 4
debrief = "We compared two distances."
settings.languages = ["en", "de"]

[consent]
title = { en = "A study", de = "Eine Studie" }
text = "You will meet a robot."
statements = ["I am 18 or older."]

[trial]
instructions = "Go and meet the robot."
ends = "by button"

[[condition]]
name = "near"
settings.reception.greet_within_m = 1.0

[[condition]]
name = "far"
settings = { "reception.greet_within_m" = 3.0, "motion.method" = "Perlin noise" }

[[questionnaire]]
name = "you"
when = "before"
question = [
    { name = "age", text = "How old are you?", kind = "number", least = 18, most = 120 },
    { name = "met", text = "Have you met a robot?", choices = ["Never", "Back", "Often"], optional = true },
]

[[questionnaire]]
name = "rating"
points = 5
low = "Not at all"
high = "Very much"
question = [
    { name = "warm", text = "How warm was it?", score = "liking" },
    { name = "cold", text = "How cold was it?", score = "liking", reverse = true },
]

[[questionnaire]]
name = "end"
when = "after"
question = [{ name = "comment", text = "Anything to add?", kind = "text", optional = true }]

[[measure]]
name = "greetings"
decision = "greet"
"""


class Lab(Service):
    """It is also the robot and the camera. It starts a new desk whenever the command would."""

    ports = ("robot", "kiosk", "ears", "office", "motion")

    def __init__(self, folder, text=STUDY):
        (path := folder / "study.toml").write_text(text)
        self.plan, self.data = read_plan(path), DataFolder(folder / "study-data")
        self.treatments = treatments(self.plan, path, open_site(None))
        self.data.path.mkdir(exist_ok=True)
        self.data.adopt(self.plan, path)
        self.people, self.moments, self.desks, self._desk = (person(1, 2.0),), [], 0, ExitStack()
        self.restart()

    def restart(self):
        """With no warning, as after a crash."""
        self.close()
        self.data.tidy()
        self.runner = self._desk.enter_context(closing(Runner(self.plan, self.treatments, self.data, stopped=False)))
        engine = Engine((site := replace(self.runner.site, state=self.data.scratch)).config)
        setup = Setup(site, engine.spec, Clock(), MONDAY, virtual=True, rehearsal=True, experiment=self.data.path)
        self.loop = Loop(engine, setup, [self, self.runner])
        self.runner.meet(self.loop)
        self.t, self.inputs, self.desks = 0.0, [HEALTHY], self.desks + 1
        self.run(0.25)

    def close(self):
        self._desk.close()

    def send(self, order):
        if isinstance(order, Start) and order.command.port != "motion":
            self.inputs.append(Outcome(order.handle))

    def poll(self, t):
        inputs, self.inputs = self.inputs, []
        return [People(t, self.people), *inputs]

    def run(self, seconds, *inputs):
        self.inputs += inputs
        for _ in range(round(seconds / 0.25)):
            self.t += 0.25
            self.moments.append(self.loop.step(self.t))
            assert not self.moments[-1].faults
            if self.runner.finished and not self.runner.trouble:
                self.restart()
        return self.runner.display

    def act(self, act):
        assert act in self.runner.status.actions
        return self.run(1.5, ExperimenterAct(act, self.runner.status.turn))

    def give(self, field, text="-"):
        return self.run(1.5, Answered(self.runner.display.turn, field, text))

    def press(self, *labels):
        for label in labels:
            self.give("button", str(self.runner.display.choices.index(label)))
        return self.runner.display

    def enrol(self):
        self.act("Next participant")
        self.press("I agree", "I agree")
        self.give("number", "30")
        return self.press("Often")

    def take_part(self, ratings, comment="None"):
        """`ratings` has, by condition, how warm and how cold."""
        self.enrol()
        for condition in self.runner.session.participant.order:
            self.press("Start", "I have finished", *map(str, ratings[condition]))
        return self.give("text", comment)
