import math
from dataclasses import replace

import pytest

from behaviours.board import Key
from behaviours.commands.office import LookUp
from behaviours.commands.robot import Ability, Light, Perform, PointAt, RobotState
from behaviours.nonverbal.offer import ENSEMBLE, LAST_OFFER, MIND, OFFER, LearnCues, OfferVerdict, learned
from behaviours.nonverbal.showing import SIGNALS
from behaviours.perceiving.robot import StaffStop
from deploy.runtime.storing import Memory
from knowledge.nonverbal.mind import Episode, new_mind
from perception.percepts.people import JOINTS, Cues, Engagement, Gesture, People
from perception.percepts.speech import Heard
from tests.rig import Rig, person
from trees.engine.forking import explainer_for

THINGS = [
    {"name": "a map", "after": "directions", "at": [0.7, 0.4]},
    {"name": "a colleague's help", "after": "no answer", "calls_staff": True},
]
TOPICS = [
    {"title": "Lift", "answer": "On my right.", "bearing_deg": -60},
    {"title": "Hours", "answer": "Eight to six."},
]


class Slow(Rig):
    """Five ticks a second, since an offer is mostly waiting."""

    @property
    def t(self):
        return len(self.moments) / 5

    def run(self, seconds, *people):
        for _ in range(math.ceil(5 * seconds)):
            self.tick(People(self.t, people))


def asked(question="Where is the lift?", readable=True, others=(), **offers):
    """A desk that has just answered this, and mentioned whatever it has to offer."""
    rig = Slow(offers={"things": THINGS} | offers, reception={"topics": TOPICS})
    rig.run(1.5, person())
    rig.tick(Heard(question, "scripted"), *[Cues((), "camera", 1)] * readable)
    rig.run(2.6, person(), *others)
    return rig


def then(rig, *inputs, seconds=1.3):
    rig.tick(*inputs)
    rig.run(seconds, person())
    assert not any(moment.faults for moment in rig.moments)
    return rig


def shown(*names, by=1):
    return Cues(names, "camera", by)


def said(text):
    return Heard(text, "scripted")


def deeds(rig):
    taken = [decision.action for moment in rig.moments for decision in moment.decisions]
    return [action for action in taken if action in ("mention", "give", "withdraw", "ask if wanted")]


def episodes(rig):
    return [command.episode for command in rig.sent(LearnCues)]


def test_a_smile_gets_the_map_pointed_out_and_the_visit_goes_on():
    rig = then(asked(), shown("smile"), seconds=6)
    assert deeds(rig) == ["mention", "give"]
    assert rig.sent(PointAt)[-1].target[:2] == (0.7, 0.4)
    assert len(rig.decided("offer more help")) == 1


def test_a_frown_withdraws_it():
    assert deeds(then(asked(), shown("frown"))) == ["mention", "withdraw"]


@pytest.mark.parametrize("cues", [shown(), shown("smile", "frown"), shown("smile", by=2)])
def test_it_asks_only_when_left_in_doubt_and_lets_silence_be_a_no(cues):
    rig = then(asked(), cues, seconds=3)
    assert deeds(rig) == ["mention"]
    assert deeds(then(rig, seconds=9)) == ["mention", "ask if wanted", "withdraw"]


def test_where_faces_are_not_read_it_just_asks():
    assert deeds(then(asked(readable=False), said("Yes"))) == ["ask if wanted", "give"]


@pytest.mark.parametrize(
    ("words", "wanted"),
    [("No, thanks.", False), ("I'm fine, thank you", False), ("I don't need one", False), ("Yes please", True),
     ("Oh, thanks", True), ("Go on, then", True), ("Can I have the map?", True)],
)  # fmt: skip
def test_words_override_cues_before_and_after(words, wanted):
    cue, deed, other = ("frown", "give", "withdraw") if wanted else ("smile", "withdraw", "give")
    before = then(asked(), shown(cue), said(words), OfferVerdict(not wanted), seconds=0.2)
    assert deeds(then(before, shown(cue), OfferVerdict(not wanted), seconds=5)) == ["mention", deed]
    after = then(then(asked(), shown(cue), seconds=2.5), said(words), seconds=5)
    assert deeds(after) == ["mention", other, deed]
    assert episodes(after) == [Episode(((cue,),), float(wanted))]


@pytest.mark.parametrize("words", ["Hmm", "", "I don't know", "I'm not sure"])
def test_a_murmur_is_no_answer_and_no_misunderstanding(words):
    rig = then(asked(), said(words))
    assert deeds(rig) == ["mention"]
    assert not rig.decided("apologise")


def test_a_bystanders_yes_is_not_the_visitors():
    assert deeds(then(asked(), Heard("Yes", "scripted", person=2), said("No"))) == ["mention", "withdraw"]


def test_other_business_ends_the_offer_at_once():
    rig = then(asked(), shown("smile"), said("I'm Ana Ruiz, here to see Tom Bell, please"), seconds=0.3)
    assert rig.sent(LookUp)
    assert (deeds(rig), episodes(rig)) == (["mention"], [])
    assert deeds(then(asked(), said("Can I have a coffee?"), seconds=0.3)) == ["mention"]
    assert then(asked(), said("That's all, thanks"), seconds=0.3).decided("say goodbye")


def test_a_yes_with_another_question_gets_both():
    rig = then(asked(), said("Yes. And what are your hours?"), seconds=2)
    assert deeds(rig) == ["mention", "give"]
    assert "Eight to six." in [words for moment in rig.moments for words in moment.said]


def test_no_offer_is_made_without_its_occasion_with_a_queue_or_twice():
    assert deeds(asked("What are your hours?")) == []
    assert deeds(asked(others=[person(2, 2.0)])) == []
    assert deeds(asked(things=[])) == []
    again = then(then(asked(), said("No"), seconds=3), said("Where is the lift?"), seconds=3)
    assert deeds(again) == ["mention", "withdraw"]


def test_help_is_fetched_only_for_someone_who_wants_it():
    for cue, calls in ("nod", 1), ("head shake", 0):
        assert len(then(asked("Where is the dentist?"), shown(cue), seconds=6).decided("call a human")) == calls


def test_reaching_for_it_is_a_yes_and_a_hand_that_lay_there_is_not():
    def hand_at(rig, place):
        rig.run(0.5, replace(person(), skeleton=tuple(place if j == "right_wrist" else None for j in JOINTS)))

    rig, beside = asked(), (0.75, 0.4, RobotState().desk.height + 0.1)
    hand_at(rig, beside)
    assert deeds(rig) == ["mention"]
    hand_at(rig, (1.2, 0.2, 0.9))
    hand_at(rig, beside)
    assert deeds(rig) == ["mention", "give"]


def test_staff_can_correct_it_afterwards_and_silence_teaches_less():
    rig = then(asked(), shown("smile"), seconds=7)
    assert episodes(rig) == []
    assert episodes(then(rig, OfferVerdict(False))) == [Episode((("smile",),), 0.0)]
    (episode,) = episodes(then(asked(), shown("smile"), seconds=37))
    assert new_mind().belief(episode.glances) < episode.wanted < 1


def test_a_stop_or_a_visitor_who_leaves_ends_the_offer_and_leaves_nothing_personal():
    assert OFFER.name not in then(asked(), StaffStop(), seconds=0.2).engine.state.board
    rig = asked()
    rig.run(0.3, person(engagement=Engagement.LEAVING))
    assert rig.decided("say goodbye")
    rig.run(17)
    assert [name for name in rig.engine.state.board if Key.named[name].personal] == []


def test_the_papers_model_reads_cues_at_the_desk_and_asks_in_doubt():
    for cues, deed in (["smile", "nod"], "give"), (["frown", "head shake"], "withdraw"), ([], "ask if wanted"):
        assert deeds(then(asked(model="lee-breazeal"), shown(*cues), seconds=5)) == ["mention", deed]


@pytest.mark.parametrize(("model", "key", "other"), [("usher", MIND, ENSEMBLE), ("lee-breazeal", ENSEMBLE, MIND)])
def test_what_is_learned_survives_a_restart(tmp_path, model, key, other):
    rig = Slow(offers={"things": THINGS, "model": model}, reception={"topics": TOPICS})
    memory = Memory(tmp_path / "site.db", rig.engine)
    rig.run(1.5, person())
    then(then(rig, said("Where is the lift?"), shown(), seconds=2.5), shown("smile"), said("No"))
    (command,) = rig.sent(LearnCues)
    memory.follow(rig.tick(learned(mind := command.mind.after(command.episode))))
    memory.close()
    assert LAST_OFFER.name not in then(rig).engine.state.board
    Memory(tmp_path / "site.db", (later := Slow()).engine).close()
    assert later.engine.state.board[key.name] == mind != command.mind
    assert other.name not in later.engine.state.board


@pytest.mark.parametrize(
    ("cues", "question", "answer"),
    [
        (("smile", "nod"), "Why did you offer me that?", "because you smiled and nodded."),
        (("frown",), "Why did you take that back?", "withdrew my offer to person 1 because they frowned"),
        (("frown",), "Why didn't you give me the map?", "withdrew my offer to you because you frowned"),
        (("smile", "nod"), "Why did you offer her that?", "because they smiled and nodded."),
        ((), "Why did you offer me that?", "I had just told you the way"),
    ],
)
def test_its_reasons_name_the_cues(cues, question, answer):
    rig = then(asked(), shown(*cues), seconds=7 if cues else 1)
    assert answer in explainer_for(rig.engine.desk.config, rig.moments).answer(question).text


def signalled(rig):
    cues = {command: cue for cue, (_, command) in SIGNALS.items()}
    return {cues[command] for command in rig.sent(Light | Perform) if command in cues}


def approached(mind=None, state=None, **offers):
    rig = Slow(offers=offers)
    rig.engine.desk.board[MIND] = mind
    rig.tick(*filter(None, [state]))
    rig.run(6, person(distance=3.5, engagement=Engagement.APPROACHING))
    return rig


def test_it_shows_that_it_is_ready_with_what_it_has_and_only_where_asked_to():
    assert signalled(approached(show_state=True)) == {"smile", "nod", "lean in"}
    assert signalled(approached(state=RobotState(True, (Ability.LOOK,)), show_state=True)) == {"nod"}
    assert signalled(approached()) == set()
    assert signalled(approached(state=StaffStop(), show_state=True)) == set()


def test_where_a_nod_means_no_the_desk_reads_it_so_and_shakes_its_head_for_ready():
    mind = new_mind()
    for _ in range(40):
        mind = mind.after(Episode((("nod",),), 0.0)).after(Episode((("head shake",),), 1.0))
    assert signalled(approached(mind, RobotState(True, (Ability.LOOK,)), show_state=True)) == {"head shake"}
    rig = asked()
    rig.engine.desk.board[MIND] = mind
    assert deeds(then(rig, shown("nod"))) == ["mention", "withdraw"]


def test_while_it_serves_it_never_shows_ready_and_shows_busy_by_its_eyes_alone():
    rig = Slow(offers={"show_state": True})
    rig.run(1, person())
    rig.run(2, person(), person(2, 3.5, Engagement.APPROACHING))
    assert signalled(rig) == set()
    rig.run(0.3, person(), person(2, 2.0))
    assert signalled(rig) == {"frown"}
    rig.tick(People(rig.t, (person(),)))
    assert not rig.holding(Light)


def test_cues_outside_an_offer_decide_nothing():
    def visit(*names):
        rig = Slow(offers={"things": THINGS})
        rig.run(1.5, person())
        then(rig, shown(*names), said("I'm Ana Ruiz, here to see Tom Bell"), seconds=1)
        return [(moment.orders, moment.said) for moment in then(rig, shown(*names)).moments]

    assert visit("smile", "nod") == visit("frown", "look away") == visit()


def test_a_lean_during_an_offer_is_not_returned_as_a_bow():
    rig = asked()
    then(rig, Gesture(1, "bowing", rig.t - 0.5, rig.t, 0.95))
    assert not rig.decided("return bow")


def test_a_question_is_not_blamed_for_what_was_left_undone_before_it():
    rig = then(asked(), said("Why did you put it there?"), seconds=0.2)
    answer = explainer_for(rig.engine.desk.config, rig.moments).answer("Why did you put it there for me?").text
    assert "no record of choosing a place" in answer and "your question" not in answer
