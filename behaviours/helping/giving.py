"""Once help is offered: making sure with what, planning it, and stopping when it is no longer wanted."""

import math
from dataclasses import replace

from py_trees.common import Status

from behaviours.desk import Desk
from behaviours.helping.deciding import CHORE, HELP, HelpLeaf
from behaviours.helping.expecting import ATTEMPT, GRAPH, LEG
from behaviours.helping.manipulation import HAND_USED_AT, ROOM_ASKED_AT, Chore, Pointing
from behaviours.helping.things import HANDS, OBSTACLES, THINGS
from behaviours.languages.texts import versions_of
from behaviours.leaves.action import Action
from behaviours.leaves.condition import Condition, condition
from behaviours.leaves.stock import Speak
from behaviours.perceiving.people import VISITORS
from behaviours.perceiving.robot import ROBOT
from behaviours.perceiving.speech import UTTERANCES, Utterance, said_to, take
from knowledge.helping.attempt import FROM_THE_SIDE, HIDE, MOVE, MOVED_M, gap_m
from knowledge.helping.clearance import best_slide
from knowledge.helping.graph import ActionStep
from knowledge.reasons.facts import Fact
from perception.percepts.base import Point
from perception.percepts.objects import Thing
from perception.percepts.people import Engagement
from perception.text import fold

PUSHES_M = (0.12, 0.1, 0.08, 0.06)
"""The longest for which there is room is made."""
MERE_PAUSE_S = 1.5
"""A hand that goes on by itself this soon after the offer was only pausing."""
ANSWER_S = 8.0


def _is_asking(desk: Desk) -> bool:
    return desk.board.present(HELP).asked and desk.board[CHORE] is None


def _says(utterance: Utterance, words: str) -> bool:
    return bool(fold(words)) and f" {fold(words)} " in f" {fold(utterance.heard.text)} "


def _names(desk: Desk, utterance: Utterance, thing: Thing) -> bool:
    translations = versions_of(desk.config.helping.called(thing.name)).values()
    return any(_says(utterance, name) for name in (thing.name, *translations))


def _stops(desk: Desk, utterance: Utterance) -> bool:
    """The words that stop a moving arm count whatever the interpreter made of them."""
    words = desk.config.in_any_language("helping.stop_words")
    return utterance.meaning.intent in ("cancel", "wait") or any(_says(utterance, word) for word in words)


def is_for_help(desk: Desk, utterance: Utterance) -> bool:
    """Anyone's stop while it helps; their own yes or no, or a thing's name when it has asked which."""
    if not (offer := desk.board[HELP]):
        return False
    is_choice = not utterance.heard.text or any(_names(desk, utterance, thing) for thing in desk.board[THINGS])
    is_theirs = offer.person is None or utterance.heard.person in (None, offer.person)
    is_answer = utterance.meaning.intent in ("yes", "no") or (_is_asking(desk) and is_choice)
    return (is_answer and is_theirs) or _stops(desk, utterance)


class Giving(HelpLeaf):
    @property
    def wanted(self) -> Thing:
        thing = self.thing(self.offer.thing)
        assert thing
        return thing

    @property
    def is_asking(self) -> bool:
        return self.offer.asked and self.board[CHORE] is None

    def named(self, utterance: Utterance) -> Thing | None:
        """Another thing than the one on offer, if they name one."""
        others = (thing for thing in self.board[THINGS] if thing.name not in self.offer.step.conditions)
        return next((thing for thing in others if thing.is_seen and _names(self.desk, utterance, thing)), None)

    def refuses(self, utterance: Utterance) -> bool:
        choosing = _is_asking(self.desk) and (self.offer.rival is not None or self.named(utterance) is not None)
        return _stops(self.desk, utterance) or (utterance.meaning.intent == "no" and not choosing)

    def is_reaching_again(self) -> bool:
        attempt, before = self.board[ATTEMPT], self.offer.tip
        if attempt is None or attempt.aim is None:
            return False
        # Only across the desk, since a turning camera makes a still hand seem to move sideways.
        return before is None or attempt.course.tip[0] < before[0] - MOVED_M

    def close(self) -> None:
        take(self.board, *said_to(self.board, "help"))
        self.board.clear(HELP, CHORE)


class IsHelpDeclined(Giving, Condition):
    """They have said no or stop."""

    def check(self) -> bool:
        refused = any(map(self.refuses, said_to(self.board, "help")))
        return self.holds(Fact("help declined", refused, person=self.offer.person))


class AcceptNo(Giving, Speak):
    """Stop. The graph counts this as a time when the step did not follow."""

    decision = "stop helping"

    def words(self) -> str:
        return self.desk.phrase("helping.declined")

    def end(self) -> None:
        if offer := self.board[HELP]:
            graph = self.board[GRAPH]
            if offer.tip and (node := graph.nodes.get(offer.after.key)):
                self.board[GRAPH] = graph.with_step(node.step, node.usual_s, None)
            self.close()


class IsHelpNeedless(Giving, Condition):
    """They are managing after all, have given up or gone, or have turned to something else."""

    def check(self) -> bool:
        offer, thing, chore = self.offer, self.thing(self.offer.thing), self.board[CHORE]
        # The robot's own hand hides the thing, and moves it.
        untouched = self.board[HAND_USED_AT] < offer.t
        facts = {"thing gone": thing is None and (untouched or chore is None)}
        if self.model.gives_way:
            attempt, visitor = self.board[ATTEMPT], self.board[VISITORS].get(offer.person or -1)
            invited = offer.asked or self.board[ROOM_ASKED_AT] >= offer.t
            # A refusal is no aside, or "what if I had not said no?" would find it here again.
            refusals = [*filter(self.refuses, said_to(self.board, "help"))]
            others = (one for one in self.board[UTTERANCES] if one not in refusals)
            asides = (one for one in others if one.meaning.intent not in ("yes", "finished"))
            facts |= {
                "reaching again": not invited and self.is_reaching_again(),
                "thing moved by them": bool(thing and chore and untouched and gap_m(chore.thing, thing) > MOVED_M),
                "hand withdrawn": offer.tip is not None and attempt is None and not invited,
                "turned to something else": not _is_asking(self.desk) and any(one.heard.text for one in asides),
                "visitor leaving": bool(not offer.tip and visitor and visitor.person.engagement is Engagement.LEAVING),
            }
        return any(self.holds(Fact(name, value, person=offer.person)) for name, value in facts.items())


class StandDown(Giving, Action):
    """Stop without a word. If they had only paused, the length of that pause is learned when they finish."""

    decision = "stop helping"

    def act(self) -> Status:
        thing, chore = self.thing(self.offer.thing), self.board[CHORE]
        unmoved = thing is not None and thing.is_seen and (chore is None or gap_m(chore.thing, thing) < MOVED_M / 2)
        paused = self.desk.t - self.offer.t < MERE_PAUSE_S or (unmoved and self.is_reaching_again())
        if (attempt := self.board[ATTEMPT]) and paused:
            self.board[ATTEMPT] = replace(attempt, helped=False, stall_s=0.0)
            if (leg := self.board[LEG]) and self.offer.tip is None:
                self.board[LEG] = replace(leg, idle_s=0.0)
        self.close()
        return Status.SUCCESS


@condition
def is_choice_made(desk: Desk) -> Fact:
    """They have answered which thing they want."""
    return Fact("answered which thing", _is_asking(desk) and bool(desk.board[UTTERANCES]))


class NoteChoice(Giving, Action):
    """A yes or a name settles it, and a no turns to the next likeliest. Anything else is left to Receive."""

    def act(self) -> Status:
        offer, answer = self.offer, self.board[UTTERANCES][0]
        if answer.owner != "help":
            self.close()
            return Status.SUCCESS
        named, intent = self.named(answer), answer.meaning.intent
        if other := named or (self.thing(offer.rival) if intent == "no" else None):
            after = ActionStep(offer.after.primitive, (other.name,))
            known = self.board[GRAPH].predict(after, after.conditions)
            step = known.step if known else ActionStep(offer.step.primitive, after.conditions)
            offer = replace(offer, after=after, step=step, thing=other.id, sure=float(bool(named)), rival=None)
        elif intent == "yes" or (intent != "no" and _names(self.desk, answer, self.wanted)):
            offer = replace(offer, sure=1.0)
        self.board[HELP] = offer
        take(self.board, answer)
        return Status.SUCCESS


@condition
def is_thing_uncertain(desk: Desk) -> Fact:
    """The hand's path leaves a doubt about which thing they want."""
    most = 100 * desk.config.helping.ask_below
    return Fact("certainty of the thing", int(100 * desk.board.present(HELP).sure), "at most", most - 1, "%")


class AskWhich(Giving, Speak):
    """Name the likeliest thing, and ask."""

    decision = "ask which"

    def begin(self) -> None:
        self.board.amend(HELP, asked=True)

    def words(self) -> str:
        return self.desk.phrase("helping.which", thing=self.desk.config.helping.called(self.wanted.name))


class PointAtLikeliest(Giving, Pointing):
    """Two things may have one name."""

    def act(self) -> Status:
        return self.point(self.wanted.position)


class WaitForChoice(Giving, Action):
    """With no answer, the offer lapses."""

    def act(self) -> Status:
        self.watch_desk()
        if self.elapsed_s < ANSWER_S:
            return Status.RUNNING
        self.close()
        return Status.SUCCESS


class PlanHelp(Giving, Action):
    """Work out the state that they want. Someone who would take a thing wants it in their own reach."""

    def act(self) -> Status:
        thing, primitive = self.wanted, self.offer.step.primitive
        chore = Chore("cover", thing.position)
        if primitive != HIDE:
            desk, hands = self.board[ROBOT].desk, () if primitive == MOVE else self.board[HANDS]
            targets = self._moved(thing) if primitive == MOVE else self.model.places_to_take(thing, hands, desk)
            _, *via, target = best_slide(
                desk, thing.position, targets, self.board[THINGS], self.board[OBSTACLES], hands
            )
            chore = Chore("push" if primitive == MOVE else "hand over", thing.position, target, via=tuple(via))
        key, name = chore.deed.replace(" ", "_"), self.desk.config.helping.called(thing.name)
        doing, telling = (self.desk.phrase(f"helping.{tell}{key}", thing=name) for tell in ("", "tell_"))
        self.board[CHORE] = replace(chore, doing=doing, telling=telling)
        return Status.SUCCESS

    def _moved(self, thing: Thing) -> list[Point]:
        """The way their hand would have pushed it."""
        (x, y, z), offer = thing.position, self.offer
        heading = offer.heading
        if offer.tip and offer.after.primitive == FROM_THE_SIDE:
            passing = offer.tip[1] + (x - offer.tip[0]) * math.tan(offer.heading)
            heading = math.copysign(math.pi / 2, y - passing)
        nearest = self.board[ROBOT].desk.near + MOVED_M
        cos, sin = math.cos(heading), math.sin(heading)
        return [(round(max(x + far * cos, nearest), 3), round(y + far * sin, 3), z) for far in PUSHES_M]


class EndHelp(Giving, Action):
    """Hand back to whatever was interrupted."""

    def act(self) -> Status:
        self.close()
        return Status.SUCCESS
