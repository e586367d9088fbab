"""Receive, once more for each further screen of the kiosk."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Composite

from behaviours.commands.base import Cancel, Outcome
from behaviours.commands.office import CheckedIn, LeaverFound, LookedUp
from behaviours.desk import LANGUAGE, Desk
from behaviours.emergency.evacuation import EVACUATION
from behaviours.emergency.reports import EMERGENCY
from behaviours.kiosk.screens import SCREENS, Conversation, OnScreen, is_another_screen_in_use
from behaviours.languages.choosing import FollowTheLanguage
from behaviours.leaves.action import Action
from behaviours.leaves.leaf import Leaf
from behaviours.leaves.stock import HALTED_BY
from behaviours.perceiving.routing import RouteSpeech
from behaviours.perceiving.speech import UTTERANCES, said_to, take
from behaviours.receiving.noticing import HearOffice, NoticeVisitor
from behaviours.receiving.visit import VISIT, Touched
from knowledge.reasons.facts import Fact
from knowledge.reasons.records import Check, Decision
from perception.percepts.base import Input
from trees.composites import Always, when
from trees.engine.spec import STATUSES, current_child, depth_first, statuses_of
from trees.receiving import receive, time_out

SCREEN = "further screen"
"""The name of the fact that says at which of them a decision was taken."""


def screen_of(decision: Decision) -> str:
    """Empty for a decision of the robot's own."""
    return next((str(fact.value) for check in decision.because[:1] for fact in check.facts if fact.name == SCREEN), "")


def other_screens(desk: Desk) -> Behaviour:
    """Under Monitor, so that they go on whatever the robot is doing."""
    return when("Other screens", [is_another_screen_in_use(desk), ReceiveAtEachScreen(desk)])


class ReceiveAtEachScreen(Action):
    """Tick Act's Receive for each screen in use, on that screen's own blackboard and with no robot.

    An emergency or an evacuation ends every one of these conversations.
    """

    decision = "serve another screen"

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Receive at each screen")

    @cached_property
    def _side(self) -> tuple[Desk, list[Behaviour]]:
        """One desk and one set of nodes serve every screen in turn, and keep nothing between turns."""
        desk = Desk(self.desk.config, has_robot=False)
        perceive = [RouteSpeech(desk), FollowTheLanguage(desk), NoticeVisitor(desk), HearOffice(desk)]
        nodes = list(depth_first(Always("Screen", [*perceive, time_out(desk), receive(desk)])))
        for index, node in enumerate(nodes):
            if isinstance(node, Leaf):
                node.index = index
        return desk, nodes

    def act(self) -> Status:
        before, after = self.board[SCREENS], {}
        is_alarm = self.board[EMERGENCY] or self.board[EVACUATION]
        for screen in dict.fromkeys([*before, *(one.screen for one in self.desk.received(OnScreen))]):
            conversation = before.get(screen, Conversation())
            if not is_alarm and (conversation := self._ticked(screen, conversation)).board:
                after[screen] = conversation
            else:
                self.desk.arbiter.orders += [Cancel(hold.handle, hold.port) for hold in conversation.held.values()]
        self.board[SCREENS] = after
        return Status.RUNNING

    def _ticked(self, screen: str, conversation: Conversation) -> Conversation:
        (side, nodes), desk = self._side, self.desk
        self._restore(conversation)
        side.changes = desk.changes
        side.open(desk.tick, desk.t, desk.now, tuple(self._inbox(screen)))
        for outcome in desk.received(Outcome):
            side.arbiter.settle(outcome)
        deque(nodes[0].tick(), 0)
        desk.arbiter.issued = side.arbiter.issued
        desk.arbiter.orders += side.arbiter.orders
        desk.faults += side.faults
        desk.decisions += [self._as_its_own(screen, decision) for decision in side.decisions]
        if urgent := said_to(side.board, "emergency"):
            take(side.board, *urgent)
            self.board[UTTERANCES] += tuple(urgent)
        board, statuses = side.board, statuses_of(nodes, ())
        return Conversation(board[VISIT], board[LANGUAGE], board[UTTERANCES], statuses, side.arbiter.held, side.started)

    def _as_its_own(self, screen: str, decision: Decision) -> Decision:
        """The screen's nodes are not in the tree's outline, so its decisions and their checks go by this one."""
        where = Check(self.index, self.desk.tick, (Fact(SCREEN, screen, "is", screen),))
        checks = (replace(check, node=self.index) for check in decision.because)
        return replace(decision, node=self.index, because=(where, *checks))

    def _restore(self, conversation: Conversation) -> None:
        side, nodes = self._side
        side.config = self.desk.config
        side.board.values = conversation.board | {HALTED_BY.name: self.index}
        side.started, side.grounds = dict(conversation.started), {}
        side.arbiter.held, side.arbiter.issued = dict(conversation.held), self.desk.arbiter.issued
        for node, letter in zip(nodes, conversation.statuses or "-" * len(nodes), strict=True):
            node.status = STATUSES[letter.upper()]
        for node in nodes:
            if isinstance(node, Composite):
                node.current_child = current_child(node)

    def _inbox(self, screen: str) -> Iterator[Input]:
        """The office's answers name the claim or the match that they are for, so each screen knows its own."""
        for message in self.desk.inbox:
            if isinstance(message, LookedUp | LeaverFound | CheckedIn):
                yield message
            elif isinstance(message, OnScreen) and message.screen == screen:
                yield from (message.meaning.heard, message.meaning) if message.meaning else (Touched(),)
