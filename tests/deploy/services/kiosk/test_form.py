"""The form, through the real server, tree and office."""

import pytest

from behaviours.emergency.reports import AllClear
from behaviours.receiving.settings import Topic
from deploy.site.editing import revisable, save_topic
from deploy.site.folder import open_site
from knowledge.receiving.directory import code_of
from knowledge.receiving.open_visits import badge_code
from perception.errors import InputError
from perception.percepts.objects import CodeShown
from perception.sources.calendars.appointment import Appointment
from tests.deploy.services.kiosk.conftest import AGREEMENT, KINDS, MONDAY

ANAS_CODE = code_of(Appointment("Ana Ruiz", "Tom Bell", MONDAY))
WELCOME = "Welcome to Example House. How can I help?"


def test_a_name_is_logged_to_the_letter_and_the_same_letters_sign_it_out(desk):
    names = [
        "Siobhán O'Brien-McCabe",
        "سلمى الحداد",
        "李明",
        "will may",
        "Sue Delivery",
        "Yes Minister",
        "<i>Al</i> =1+1",
    ]
    for name in names:
        assert name in desk.to_read_back(name).caption
        desk.press("Yes", "That's all")
    assert [entry.visitor for entry in desk.logged] == names
    for name in names[:3]:
        desk.press("Sign out")
        desk.fill(name)
        desk.press("Yes", "That's all")
    assert [entry.visitor for entry in desk.logged if entry.left] == names[:3]


def test_one_word_is_queried_once_and_then_taken(desk):
    asked = desk.to_read_back("Sukarno")
    assert (asked.caption, asked.entry.text) == ("What is your full name?", "Sukarno")
    assert desk.fill("Sukarno").caption.startswith("Checking in Sukarno, to see Tom Bell")


def test_back_retraces_every_step_and_shows_what_was_typed(desk_with):
    desk = desk_with(below=AGREEMENT + KINDS)
    desk.to_read_back()
    desk.press("Yes", "Building work")
    desk.fill("Quill & Daughters", "KX19 PLM")
    assert desk.press("Skip").document[0] == "Visitor rules"
    steps = [desk.press("Back") for _ in range(8)]
    assert [(one.entry.label, one.entry.text) if one.entry else one.choices[0] for one in steps] == [
        ("Permit number", ""),
        ("Car registration", "KX19 PLM"),
        ("Company", "Quill & Daughters"),
        "Meeting",
        "Yes",
        ("Your host", "Tom Bell"),
        ("Full name", "Nora Quill"),
        "Check in",
    ]
    assert not desk.display.in_errand and "Nora" not in desk.text and desk.logged == []


def test_back_and_cancel_work_in_every_errand_also_when_typed(desk):
    for errand in ("Check in", "I have a code", "Sign out", "Delivery"):
        desk.press(errand)
        assert "Delivery" in desk.press("Back").choices
        desk.press(errand)
        assert desk.press("Cancel").caption == WELCOME
    desk.press("Check in")
    assert desk.fill("Nora Quill", "back").entry.text == "Nora Quill"
    assert desk.fill("cancel").caption == WELCOME


def test_corrections_and_slips_call_nobody_and_wipe_nothing(desk):
    desk.to_read_back()
    for host in ("Priya Nair", "Mei Tanaka", "Grace Okafor", "Leila Haddad"):
        desk.press("No", "My host")
        wrong = desk.fill("Xqzzy Wvvk")
        assert (wrong.entry.text, "can't find anyone" in wrong.entry.problem) == ("Xqzzy Wvvk", True)
        assert desk.fill(host).caption == f"Checking in Nora Quill, to see {host}. Is that right?"
    assert desk.alerts == []


def test_a_wrong_field_is_refused_with_its_reason(desk):
    desk.press("Check in")
    for text, reason in (("?!", "one letter"), ("1234", "8 digits"), ("a" * 101, "too long")):
        status, words = desk.post("say", turn=desk.display.turn, field="name", text=text)
        assert (status, reason in words) == (422, True)
    assert desk.post("say", turn=desk.display.turn, field="detail.car", text="x")[0] == 409
    assert "can't find that code" in desk.fill("0000 0000").entry.problem


def test_the_kind_its_fields_and_the_agreement_are_kept_and_speech_can_take_over_at_any_step(desk_with):
    desk = desk_with(below=AGREEMENT + KINDS)
    speak = desk.text_desk.say
    desk.press("Check in")
    desk.fill("Nora Quill")
    assert speak("Tom Bell").startswith("Checking in Nora Quill")
    desk.press("Yes")
    assert speak("I'm here for some building work") == "Which company are you from?"
    assert speak("No").startswith("Sorry, I need that")
    speak("I'm from Harbour Joinery")
    desk.fill("KX19 PLM")
    assert "Take no <b>photographs</b>. Do you accept" in speak("I don't have one")
    assert "you're checked in" not in speak("Thank you") and desk.logged == []
    assert "you're checked in" in speak("I accept")
    (entry,) = desk.logged
    assert (entry.kind, entry.company, entry.agreement) == ("works", "Harbour Joinery", "2027-a")
    assert list(map(tuple, entry.details)) == [("Car registration", "KX19 PLM")]
    assert 0 < (entry.agreed_at - MONDAY).total_seconds() <= desk.text_desk.t


def test_nobody_gets_in_by_declining_or_by_a_double_yes_and_each_of_a_party_agrees(desk_with):
    desk = desk_with(below=AGREEMENT)
    turn = desk.to_read_back().turn
    for _ in range(2):
        desk.post("say", turn=turn, text="Yes")
    assert desk.run(1.0).document
    assert "Shall I call a colleague" in desk.press("I do not accept").caption
    desk.press("No")
    assert desk.logged == []
    desk.to_read_back()
    desk.press("Yes", "I accept", "Add someone with me")
    desk.fill("Ivo Quill")
    assert desk.press("Yes").document and len(desk.logged) == 1
    desk.press("I accept")
    assert [(entry.visitor, entry.agreement) for entry in desk.logged][1] == ("Ivo Quill", "2027-a")


@pytest.mark.parametrize("by", ["camera", "scanner"])
def test_an_invitations_code_takes_two_taps_and_a_badges_signs_out(desk_with, by):
    desk = desk_with(below=AGREEMENT + KINDS)

    def show(code):
        if by == "camera":
            desk.text_desk.lobby.inputs.append(CodeShown(code))
        else:
            desk.post("say", turn=-1, text=f"usherÖ{code}")
        return desk.run(1.0)

    assert show(ANAS_CODE).caption.startswith("Checking in Ana Ruiz, to see Tom Bell")
    assert desk.press("Yes", "I accept").done
    desk.run(6)
    assert show(badge_code(desk.logged[0])).caption.startswith("Signing out Ana Ruiz")
    desk.press("Yes")
    assert desk.logged[0].left


def test_a_bystanders_badge_does_not_take_over_the_form(desk):
    desk.to_read_back()
    desk.text_desk.lobby.inputs.append(CodeShown("123456789012"))
    assert desk.run(1.0).caption.startswith("Checking in Nora Quill")


def test_the_screen_is_clean_within_five_seconds_and_the_next_visitor_starts_afresh(desk):
    desk.to_read_back("Ana Ruiz")
    assert "Oak Room" in desk.press("Yes").caption
    assert desk.run(4.25).caption == WELCOME
    desk.run(0.5)
    for words in ("I'm David Chen, here to see Priya Nair", "Yes"):
        desk.text_desk.say(words)
    assert "Priya" in desk.text
    desk.run(5)
    assert "Priya" not in desk.text
    assert desk.press("Check in").entry.text == "" and desk.text_desk.visit.checked_in is None


def test_a_pause_is_warned_of_and_a_touch_brings_the_form_back(desk):
    desk.press("Check in")
    desk.fill("Nora Quill")
    assert desk.run(28).closes_in_s is None
    assert desk.run(3).closes_in_s >= 18
    desk.post("touch")
    assert (desk.run(25).closes_in_s, desk.display.entry.field) == (None, "host")
    desk.fill("Tom Bell")
    assert desk.run(11).closes_in_s and "Nora" not in desk.text and "Bell" not in desk.text
    assert desk.run(20).caption == WELCOME and desk.alerts == []


def test_an_emergency_in_any_field_alerts_and_a_name_that_sounds_like_one_is_queried(desk_with):
    desk = desk_with(below=KINDS)
    for text in ("Fire", "Gas Leak", "My Friend Is Not Breathing", "someone collapsed"):
        desk.press("I have a code" if text == "Fire" else "Check in")
        assert desk.fill(text).emergency, text
        desk.text_desk.say(AllClear())
    alerts = len(desk.alerts)
    desk.press("Check in")
    assert desk.fill("Will Hurt").caption == "Is this an emergency?"
    desk.press("No", "Cancel")
    desk.to_read_back()
    desk.press("Yes", "Meeting")
    assert desk.fill("Northern Gas").caption == "Is this an emergency?"
    desk.press("No")
    assert (desk.logged[0].company, len(desk.alerts)) == ("Northern Gas", alerts)


def test_a_renamed_topic_keeps_its_note_in_the_running_desk(desk_with, tmp_path):
    desk, path = desk_with(), tmp_path / "site.toml"
    path.write_text(path.read_text().replace('"Wi-Fi" = {', "WLAN = {"))
    site = open_site(tmp_path)
    save_topic(site, Topic(title="Guest network", answer="See the screen."), replacing="Wi-Fi")
    desk.text_desk.say(revisable(site))
    desk.press("Guest network")
    assert "welcome-in" in desk.text


def test_hosts_are_suggested_after_three_letters_and_visitors_never(desk_with, tmp_path):
    (tmp_path / "staff.csv").write_text(
        "Name,Email,Department\nTom Bell,a@example.com,Sales\nTom Bell,b@example.com,Legal\nAnders Öst,c@example.com,\n"
    )
    desk = desk_with()
    assert desk.post("suggest", text="tom")[1] == "[]"
    desk.press("Check in")
    desk.fill("Nora Quill")
    found = {text: desk.post("suggest", text=text)[1] for text in ("to", "ana", "ruiz", "ost", "bell t")}
    assert list(found.values()) == ["[]", "[]", "[]", '["Anders Öst"]', '["Tom Bell (Legal)","Tom Bell (Sales)"]']
    desk.fill("Tom Bell (Legal)")
    desk.press("Yes")
    assert "b@example.com" in desk.logged[0].host_key


def test_a_site_can_turn_suggestions_off(desk_with):
    desk = desk_with(below="[kiosk]\nsuggest_hosts = false\n")
    desk.press("Check in")
    desk.fill("Nora Quill")
    assert desk.post("suggest", text="tom")[1] == "[]"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [(KINDS + KINDS, '"meeting" is used twice'), ('colour = "red;}"', "hexadecimal"), (AGREEMENT[:-19], "version")],
)
def test_a_faulty_form_is_refused_with_its_cause(tmp_path, settings, cause):
    (tmp_path / "site.toml").write_text(settings)
    with pytest.raises(InputError, match=cause):
        open_site(tmp_path)
