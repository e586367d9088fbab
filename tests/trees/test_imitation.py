"""Lessons in the whole tree, with the real goals service and things that stay wherever they are put."""

from functools import cache

import pytest

from behaviours.commands.base import Start
from behaviours.commands.robot import Ability, Push, RobotState
from behaviours.imitation.arranging import JOB
from behaviours.imitation.commands import Think
from behaviours.imitation.lesson import KNOWN, LESSON, SCORED, BlockMoved, EditGoal, LessonCue, Phase
from behaviours.kiosk.channels import EXPECTING
from behaviours.perceiving.robot import StaffStop
from behaviours.receiving.visit import VISIT
from deploy.runtime.storing import Memory
from deploy.services.imitation import Thinking
from deploy.services.kiosk.display import Captioner
from deploy.site.folder import open_site
from knowledge.imitation.world import Layout, Relation, Surface, goal_of, implied, satisfied
from perception.percepts.objects import Thing, Things
from perception.percepts.people import People
from perception.percepts.speech import Heard
from tests.rig import Rig, person

SURFACE = Surface(5, 5, 0.06, 0.22)
WELCOME = goal_of([Relation("pen", "left of", "book"), Relation("badges", "above", "book")])
MUDDLE = {"pen": (3, 4), "book": (2, 2), "badges": (0, 3)}
STEPS = [("pen", (2, 4)), ("pen", (1, 4)), ("badges", (0, 2)), ("badges", (0, 1))]


class Classroom(Rig):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.places, self.people, self.service, self.pushes_work = dict(MUDDLE), (), Thinking(at_once=True), True

    def __getitem__(self, key):
        return self.engine.desk.board[key]

    @property
    def said(self):
        return " ".join(words for moment in self.moments for words in moment.said)

    def tick(self, *inputs):
        things = tuple(Thing(n, name, SURFACE.middle(at, 0.77)) for n, (name, at) in enumerate(self.places.items()))
        moment = super().tick(*inputs, *self.service.poll(self.t), Things(things), People(self.t, self.people))
        for order in moment.orders:
            self.service.send(order)
            if isinstance(order, Start) and isinstance(push := order.command, Push) and self.pushes_work:
                name = next(thing.name for thing in things if thing.position == push.thing)
                self.places[name] = SURFACE.cell(push.target)
        assert not moment.faults
        return moment

    def wait(self, seconds, *inputs):
        self.tick(*inputs)
        for _ in range(round(20 * seconds)):
            self.tick()

    def until(self, phase):
        assert any(self.tick() and self[LESSON].phase is phase for _ in range(1200)), self.said

    def put(self, *moves):
        for name, cell in moves:
            self.places[name] = cell
            self.wait(0.5)

    def demonstrate(self):
        self.wait(0.5, LessonCue("teach at the desk"))
        self.put(*STEPS)
        self.tick(Heard("I'm done", "robot"))
        self.until(Phase.MIXING)

    def imitate(self):
        self.demonstrate()
        self.put(*MUDDLE.items())
        self.tick(Heard("your turn", "robot"))
        self.until(Phase.ASKING)

    def resume(self, other):
        self.engine.restore(other.engine.state)
        self.moments, self.places, self._first = list(other.moments), dict(other.places), []
        self.live, self._due = dict(other.live), dict(other._due)
        self.service._results.extend(other.service._results)
        return self


@cache
def _asking():
    room = Classroom()
    room.imitate()
    return room


@cache
def _taught():
    room = asking()
    room.wait(0.5, LessonCue("yes"))
    room.wait(1.5, LessonCue("end"))
    room.places = dict(MUDDLE)
    room.wait(0.5)
    return room


def asking():
    """The robot has imitated one demonstration, and waits for a yes or no."""
    return Classroom().resume(_asking())


def taught(**settings):
    return Classroom(**settings).resume(_taught())


@pytest.mark.parametrize(
    "answer",
    [
        Heard("Yes, that's right.", "robot"),
        Heard("Yes", "kiosk"),
        LessonCue("yes"),
        RobotState(True, head_touched=True),
    ],
)
def test_a_yes_by_speech_tablet_console_or_a_pat_teaches_the_goal(answer):
    room = asking()
    assert satisfied(WELCOME, Layout.of(room.places))
    room.wait(0.3, answer)
    assert [(one.goal, one.successes) for one in room[KNOWN].goals] == [(WELCOME, 1)]
    assert room[VISIT] is None


def test_the_tablet_offers_and_the_recogniser_expects_the_teachers_answers():
    room, captioner = asking(), Captioner(open_site(None))
    captioner.follow(room.tick())
    assert captioner.display.choices[:3] == ("Yes", "No", "Check in")
    assert room[EXPECTING].asking == "offer"
    captioner.follow(room.tick(LessonCue("end")))
    assert captioner.display.choices[0] == "Check in"


def test_a_no_counts_against_the_goal_that_was_tried():
    room = asking()
    before = room[LESSON].imitation.belief
    room.wait(0.3, Heard("no, that's not right", "robot"))
    beliefs = {one.goal: one.belief for one in room[LESSON].game.candidates}
    assert beliefs[WELCOME] < before / 2 and not room[KNOWN].goals


def test_a_visitor_is_served_during_a_lesson_and_their_yes_is_their_own():
    room = asking()
    room.people = (person(7),)
    room.wait(2)
    room.wait(1, Heard("yes", "robot"))
    assert room.decided("greet") and room.decided("note answer")
    assert room[LESSON].phase is Phase.ASKING and not room[KNOWN].goals


def test_a_request_to_check_in_is_not_taken_for_an_answer_and_words_open_no_lesson():
    room = Classroom()
    room.wait(0.2, Heard("watch me", "robot"))
    assert room[LESSON] is None
    room = asking()
    room.wait(0.2, Heard("Yes, I'm Ana Ruiz, here to see Tom Bell", "robot"))
    assert room[VISIT].claim.name == "Ana Ruiz" and room[LESSON].phase is Phase.ASKING


def test_two_things_in_one_cell_or_no_move_at_all_get_a_clear_answer():
    room = Classroom()
    room.wait(0.5, LessonCue("teach at the desk"))
    room.wait(2, LessonCue("done"))
    assert "Sorry, nothing was moved." in room.said
    room.wait(0.5, LessonCue("watch"))
    room.put(("pen", MUDDLE["book"]))
    room.wait(5, LessonCue("done"))
    assert "the book and the pen are in the same cell" in room.said and room[LESSON].phase is Phase.WATCHING


def test_a_thing_that_vanishes_in_a_hand_is_waited_for():
    room = taught()
    del room.places["pen"]
    room.wait(1)
    room.put(("pen", (0, 4)))
    assert any(room.tick() and room.sent(Push)[len(_taught().sent(Push)) :] for _ in range(200))
    hidden, room.places = room.places, {"pen": room.places["pen"], "other": (4, 4)}
    room.wait(3)
    assert room[JOB]
    room.places = hidden
    room.wait(1)
    assert room[JOB] is None and satisfied(WELCOME, Layout.of(room.places))


def test_a_push_that_has_no_effect_is_admitted_and_an_idle_lesson_ends():
    room = Classroom()
    room.demonstrate()
    room.put(*MUDDLE.items())
    room.pushes_work = False
    room.wait(18, LessonCue("done"))
    assert "that move was not made" in room.said and len(room.sent(Push)) == 1
    room.engine.tick(room.t + 121, room.began)
    assert room[LESSON] is None


def test_a_half_done_arrangement_is_finished_after_a_pause_and_once_only():
    room = taught()
    room.put(("pen", (0, 4)))
    room.wait(4)
    assert not room.decided("finish the arrangement")
    room.wait(6)
    assert len(room.decided("finish the arrangement")) == 1 and satisfied(WELCOME, Layout.of(room.places))


@pytest.mark.parametrize(
    ("moves", "settings"),
    [([("pen", (4, 0))], {}), ([("pen", (2, 4))], {}), (STEPS, {}), ([("pen", (0, 4))], {"finish": False})],
    ids=["elsewhere", "a nudge", "finished", "switched off"],
)
def test_other_moves_are_left_alone(moves, settings):
    room = taught(imitation=settings)
    room.put(*moves)
    room.wait(6.5)
    assert not room.decided("finish the arrangement")


def test_a_robot_that_cannot_push_tells_nobody_in_an_empty_lobby():
    room = taught()
    room.tick(RobotState(True, (Ability.SPEAK, Ability.POINT)))
    room.put(("pen", (0, 4)))
    room.wait(6.5)
    assert not room.decided("finish the arrangement")


def test_a_game_on_the_screen_needs_no_robot_and_its_goal_is_kept_named_and_forgotten(tmp_path):
    room = Classroom()
    memory = Memory(tmp_path / "site.db", room.engine)
    room.tick(StaffStop(), LessonCue("play on screen"))
    for _ in range(2):
        room.tick(*(BlockMoved(name, cell) for name, cell in [*MUDDLE.items()] * 3), BlockMoved("pen", (9, 9)))
        assert room[LESSON].layout == Layout.of(MUDDLE)
        room.tick(LessonCue("watch"), *(BlockMoved(*step) for step in STEPS), LessonCue("done"))
        room.until(Phase.ASKING)
        room.wait(0.2, LessonCue("yes" if satisfied(WELCOME, room[LESSON].layout) else "no"))
    room.tick(EditGoal(WELCOME, " the {site}  layout"))
    memory.follow(room.tick())
    memory.close()
    later = Classroom()
    Memory(tmp_path / "site.db", later.engine).close()
    assert [(one.goal, one.name, one.uses) for one in later[KNOWN].goals] == [(WELCOME, "the {site} layout", 2)]
    later.wait(0.2, EditGoal(WELCOME, None))
    assert not later[KNOWN].goals and not room.sent(Push) and "watching" not in room.said


def test_at_the_desk_it_learns_from_a_teacher_who_lifts_things_too_far_and_thinks_again():
    room = Classroom()
    room.wait(0.1, LessonCue("teach at the desk"))
    for start, moves in (
        ({"pen": (3, 4), "book": (2, 2), "badges": (0, 3)}, [("pen", (4, 0)), ("badges", (4, 1)), ("pen", (0, 4))]),
        ({"pen": (4, 0), "book": (1, 1), "badges": (2, 4)}, [("book", (3, 3)), ("pen", (2, 0)), ("badges", (0, 1))]),
        ({"pen": (2, 3), "book": (1, 0), "badges": (4, 2)}, [("book", (3, 4)), ("badges", (4, 0))]),
    ):
        room.places = dict(start)
        room.wait(0.5)
        room.wait(0.1, LessonCue("watch"))
        room.put(*moves)
        room.tick(LessonCue("done"))
        room.until(Phase.MIXING)
        room.put(*MUDDLE.items())
        room.tick(LessonCue("done"))
        room.until(Phase.ASKING)
        room.wait(0.2, LessonCue("yes" if satisfied(WELCOME, Layout.of(room.places)) else "no"))
    assert room[KNOWN].goals[0].goal == WELCOME


def test_the_papers_imitator_plays_at_the_desk_and_keeps_its_own_goals(tmp_path):
    room = Classroom(imitation={"model": "jansen-belpaeme"})
    memory = Memory(tmp_path / "site.db", room.engine)
    room.imitate()
    room.wait(0.3, LessonCue("yes"))
    room.tick(EditGoal(room[LESSON].game.goal, "welcome"))
    memory.follow(room.tick())
    memory.close()
    Memory(tmp_path / "site.db", (later := Classroom()).engine).close()
    (learned,) = later[SCORED].goals
    assert set(WELCOME) <= implied(learned.goal) and (learned.name, learned.successes) == ("welcome", 1)
    assert not later[KNOWN].goals


def test_nothing_is_asked_of_the_service_while_nobody_teaches():
    room = Classroom()
    room.put(*STEPS)
    assert not room.sent(Think)


def test_taking_away_a_thing_that_no_goal_places_does_not_hide_the_next_move():
    room = taught()
    room.put(("leaflet", (4, 0)))
    del room.places["leaflet"]
    room.wait(1)
    room.put(("pen", (0, 4)))
    room.wait(10)
    assert satisfied(WELCOME, Layout.of(room.places))
