"""Over random days: a question about a decision, a person and a thing is answered about those, or gets no reason."""

import random
from functools import cache

import pytest

from behaviours.commands.base import Start
from behaviours.commands.office import CheckedIn, CheckIn, LookedUp, LookUp
from behaviours.nonverbal.settings import Offerable
from knowledge.explanations.answers import Asker
from knowledge.receiving.directory import Match
from perception.percepts.people import Cues, Engagement, People
from perception.percepts.speech import Heard, Meaning
from tests.rig import MONDAY, Rig, person
from trees.engine.forking import explainer_for

NAMES = ["Ifeoma Nwosu", "Will Park", "Zoë Lindqvist", "Mateo Ibarra", "Hana Sato", "Rose Green", "Emily Kelly"]
HOSTS = ["Petra Novak", "Dmitri Orlov", "June Abara"]
ROOMS = ["Cedar Room", "Lark Room", "Room 12"]
THINGS = ["voucher", "water bottle", "notepad", "umbrella"]
PHRASINGS = {
    "greet": ("greet {name}", "say hello to {name}", "welcome {name}"),
    "check in": ("check {name} in", "sign in {name}", "register {name}"),
    "tell the host": ("tell {host} about {name}", "notify {host} that {name} was here"),
    "name the room": ("send {name} to {room}", "put {name} in {room}"),
    "give": ("give {name} the {thing}", "think {name} wanted a {thing}"),
    "check out": ("sign {name} out", "check {name} out"),
}
FORMS = ("why did you {}?", "What made you {}", "how come you decided to {}")


class Day(Rig):
    """It stands in for the office and the interpreter."""

    match = None

    def tick(self, *inputs):
        orders = self.moments[-1].orders if self.moments else ()
        for command in (order.command for order in orders if isinstance(order, Start)):
            if isinstance(command, LookUp):
                inputs += (LookedUp(command.claim, self.match),)
            elif isinstance(command, CheckIn):
                inputs += (CheckedIn(len(self.moments), self.match.host, True, 900, self.match),)
        return super().tick(*inputs)

    def visit(self, number, name, host, room, *, typed, smiles):
        self.match, seen = Match(name, host, host, room, MONDAY), () if typed else (person(number),)
        self.run(0.2, *seen)
        for text, meaning in (
            ("names", {"intent": "check_in", "name": name, "host": host}),
            ("yes", {"intent": "yes", "asking": "confirm"}),
        ):
            heard = Heard(text, "kiosk") if typed else Heard(text, "microphone", person=number)
            self.tick(People(self.t, seen), Meaning(heard, **meaning), *([] if typed else [Cues((), person=number)]))
            self.run(1.3, *seen)
        self.run(1.2, *seen)
        if smiles:
            self.tick(People(self.t, seen), Cues(("smile", "nod"), person=number))
            self.run(0.2, *seen)
        self.tick(
            People(self.t, seen),
            Meaning(Heard("bye", "kiosk") if typed else Heard("bye", "microphone", person=number), "finished"),
        )
        self.run(1.3, *(() if typed else (person(number, 3.0, Engagement.LEAVING),)))


@cache
def day(seed):
    """Its explainer, and for each visit the blanks of a question and what was done."""
    chance, visits = random.Random(seed), []
    thing = chance.choice(THINGS)
    rig = Day(offers={"things": [Offerable(name=f"a {thing}", after="check-in")]})
    for number, name in enumerate(chance.sample(NAMES, 3), 1):
        host, room, typed = chance.choice(HOSTS), chance.choice(ROOMS), chance.random() < 0.3
        smiles, first = not typed and chance.random() < 0.6, len(rig.moments)
        rig.visit(number, name, host, room, typed=typed, smiles=smiles)
        done = {decision.action for moment in rig.moments[first:] for decision in moment.decisions}
        assert "check in" in done and ("give" in done) == smiles and ("greet" in done) != typed
        blanks = {"name": name, "host": host, "room": room, "thing": thing}
        visits.append((None if typed else number, blanks, done | {"tell the host", "name the room"}))
    return explainer_for(rig.engine.desk.config, [moment for moment in rig.moments if moment.notable]), visits


def ask(chance, explainer, phrasing, blanks):
    name = blanks["name"]
    name = chance.choice([name, name.lower(), name.split()[0]])
    question = chance.choice(FORMS).format(phrasing.format(**blanks | {"name": name}))
    explainer.forget_thread()
    return question, explainer.answer(question)


@pytest.mark.parametrize("seed", range(4))
def test_a_question_is_answered_about_its_own_decision_person_and_thing_or_not_at_all(seed):
    chance, (explainer, visits) = random.Random(seed), day(seed)
    for _, blanks, done in visits:
        for action, phrasings in PHRASINGS.items():
            phrasing = chance.choice(phrasings)
            question, answer = ask(chance, explainer, phrasing, blanks)
            if action in done:
                assert answer.event and answer.event.action == action, (question, answer.text)
                assert all(value in answer.text for blank, value in blanks.items() if blank in phrasing), answer.text
            else:
                assert " because " not in answer.text and not answer.evidence, (question, answer.text)


@pytest.mark.parametrize("seed", range(4))
def test_another_person_or_thing_in_its_place_never_gets_a_reason(seed):
    chance, (explainer, visits) = random.Random(seed), day(seed)
    came = [blanks["name"] for _, blanks, _ in visits]
    for _, blanks, _ in visits:
        for blank, others in (("name", set(NAMES) - set(came)), ("host", HOSTS), ("room", ROOMS), ("thing", THINGS)):
            phrasing = chance.choice([one for ones in PHRASINGS.values() for one in ones if f"{{{blank}}}" in one])
            other = chance.choice(sorted(set(others) - {blanks[blank]}))
            question, answer = ask(chance, explainer, phrasing, blanks | {blank: other})
            assert " because " not in answer.text and not answer.evidence, (question, answer.text)


@pytest.mark.parametrize("seed", range(2))
def test_aloud_the_answer_is_the_same_whether_or_not_the_other_person_came(seed):
    explainer, visits = day(seed)
    asker = Asker(next(number for number, _, _ in visits if number))
    other = next(blanks for number, blanks, _ in visits if number != asker.person)
    stranger = other | {"name": "Ulrike Vance"}
    for phrasing in (ones[0] for ones in PHRASINGS.values()):
        told, untold = (explainer.answer(f"why did you {phrasing.format(**x)}", asker) for x in (other, stranger))
        assert told.text == untold.text and told.follow_ups == untold.follow_ups
        assert other["name"].split()[0] not in told.text
