from behaviours.commands.office import Alert, CheckedIn, CheckedOut, HostReplied, OfficeTrouble
from behaviours.commands.robot import Say
from perception.percepts.speech import Heard
from tests.rig import Rig


def waiting_for(*hosts):
    rig = Rig()
    rig.tick(*(CheckedIn(visit, host, True, 0.0) for visit, host in enumerate(hosts, 1)))
    return rig


def test_news_that_comes_while_other_news_is_being_spoken_is_spoken_too():
    rig = waiting_for("Tom", "Priya")
    rig.tick(HostReplied(2, "coming"))
    rig.run(0.5)
    rig.tick(HostReplied(1, "coming"))
    rig.run(4)
    assert rig.sent(Say) == [Say("Priya is on the way."), Say("Tom is on the way.")]


def test_a_host_who_changes_their_answer_in_mid_sentence_is_heard():
    rig = waiting_for("Tom")
    rig.tick(HostReplied(1, "five minutes"))
    rig.run(0.5)
    rig.tick(HostReplied(1, "coming"))
    rig.run(4)
    assert rig.sent(Say) == [Say("Tom will be with you in five minutes."), Say("Tom is on the way.")]


def test_staff_hear_once_of_each_host_who_declines_however_close_together():
    rig = waiting_for("Tom", "Priya")
    rig.tick(HostReplied(2, "cannot come"))
    rig.tick(HostReplied(1, "cannot come"))
    rig.run(4)
    assert [alert.title.split()[0] for alert in rig.sent(Alert)] == ["Priya", "Tom"]


def test_a_message_about_someone_who_signs_out_does_not_stand_for_the_next():
    rig = waiting_for("Tom", "Priya")
    rig.tick(HostReplied(1, "cannot come"), HostReplied(2, "cannot come"))
    rig.tick(CheckedOut(1))
    rig.run(4)
    assert [alert.title.split()[0] for alert in rig.sent(Alert)] == ["Tom", "Priya"]
    assert not rig.engine.state.personal


def test_a_trouble_that_comes_while_another_is_being_reported_is_reported_too():
    rig = Rig()
    rig.tick(OfficeTrouble("The calendar is stale."))
    rig.tick(OfficeTrouble("Mail is stuck."))
    rig.run(4)
    assert [alert.text for alert in rig.sent(Alert)] == ["The calendar is stale.", "Mail is stuck."]


def test_each_trouble_is_reported_once_while_it_lasts_whatever_the_others_do():
    rig = Rig()
    for text in ("Stale.", "Stale.\nStuck.", "Stale.", "Stale.\nStuck."):
        rig.tick(OfficeTrouble(text))
        rig.run(1.5)
    assert [alert.text for alert in rig.sent(Alert)] == ["Stale.", "Stuck.", "Stuck."]


def test_news_of_a_refused_address_is_not_begun_again_after_each_other_visitor():
    rig = Rig()
    rig.tick(CheckedIn(1, "Tom Bell", False, 0.0, why="His address is refused."))
    rig.run(1.5)
    for _ in range(2):
        rig.tick(Heard("Sign out", "kiosk"))
        rig.tick(Heard("Cancel", "kiosk"))
        rig.run(1.5)
    assert sum("has not reached" in words for moment in rig.moments for words in moment.said) == 1
