from behaviours.commands.robot import Say
from behaviours.receiving.visit import VISIT
from perception.percepts.speech import Heard, VisitorSpeaking
from tests.rig import Rig, person

NAME = "I'm Ana Ruiz, to see Tom Bell."


def said(rig):
    return [one.text for one in rig.sent(Say)]


def speaking_rig():
    rig = Rig()
    while not rig.holding(Say):
        rig.run(0.05, person())
    return rig


def unsure(text):
    return Heard(text, "microphone", speaker_unsure=True)


def test_the_robot_falls_silent_for_the_visitor_and_starts_again_if_nothing_came_of_it():
    rig = speaking_rig()
    rig.tick(VisitorSpeaking())
    assert not rig.holding(Say)
    rig.run(3, person())
    (greeting,) = said(rig)
    rig.tick(VisitorSpeaking(False))
    assert said(rig) == [greeting, greeting]


def test_emergency_advice_does_not_wait_for_someone_who_keeps_talking():
    rig = speaking_rig()
    rig.tick(VisitorSpeaking(), Heard("There's a fire on the stairs!", "microphone"))
    rig.run(0.5, person())
    assert rig.decided("give emergency advice")
    assert rig.holding(Say)


def test_doubtful_words_are_asked_for_again_twice_at_most_and_count_as_no_misunderstanding():
    rig = speaking_rig()
    rig.run(2, person())
    rig.tick(unsure(NAME), unsure("No."))
    rig.run(4, person())
    visit = rig.engine.desk.board[VISIT]
    assert (visit.claim.name, visit.misunderstandings, visit.finished) == ("", 0, False)
    assert sum("who said that" in words for words in said(rig)) == 1
    rig.tick(unsure("No."))
    rig.run(4, person())
    assert sum("who said that" in words for words in said(rig)) == 2
    rig.tick(unsure(NAME))
    assert rig.engine.desk.board[VISIT].claim.name == "Ana Ruiz"


def test_doubtful_chatter_is_let_pass_and_a_doubtful_emergency_is_not():
    rig = speaking_rig()
    rig.run(2, person())
    before = said(rig)
    rig.tick(unsure("and then she told me the train was late again"))
    rig.run(2, person())
    assert said(rig) == before
    rig.tick(unsure("There's a fire on the stairs!"))
    rig.run(0.5, person())
    assert rig.decided("give emergency advice")


def test_the_time_to_answer_does_not_run_while_the_robot_or_the_visitor_is_talking():
    rig, people = speaking_rig(), (person(), person(2, 1.8))
    rig.run(2, person())
    rig.tick(Heard("I work here.", "microphone"))
    rig.run(1.5, person())
    assert rig.decided("offer more help")
    rig.run(1.5, *people)
    assert rig.decided("ask to wait")
    rig.run(3.7, *people)
    rig.tick(VisitorSpeaking())
    rig.run(8, *people)
    rig.tick(VisitorSpeaking(False))
    assert not rig.decided("say goodbye")
    rig.run(4.5, *people)
    assert rig.decided("say goodbye")
