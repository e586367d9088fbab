"""Several screens at one desk."""

from behaviours.emergency.reports import AllClear, Evacuate
from behaviours.kiosk.screens import SCREENS
from deploy.services.erasure import _without
from deploy.services.kiosk.display import Display, Displays
from deploy.services.kiosk.pairing import Pairing
from knowledge.storage.redaction import Redactor
from tests.deploy.services.kiosk.conftest import AGREEMENT, KINDS, LANGUAGES, MONDAY, Screen
from trees.engine.engine import Engine
from trees.recording import format as fmt
from trees.recording.erasing import Eraser
from trees.recording.rewriting import messages
from trees.recording.writer import Recorder

GUESTS = (("Nora Quill", "Tom Bell"), ("Ivo Petrak", "Mei Tanaka"), ("Uma Lindqvist", "Priya Nair"))


def test_three_screens_check_in_three_people_at_once_and_each_sees_and_answers_only_its_own(desk_with):
    desk = desk_with(LANGUAGES, AGREEMENT)
    screens = [desk, Screen(desk, "westdoor"), Screen(desk, "eastdoor")]
    for screen, guest in zip(screens, GUESTS, strict=True):
        assert screen.display.visit is None
        screen.to_read_back(*guest)
    for screen, own in zip(screens, GUESTS, strict=True):
        assert [guest for guest in GUESTS if any(name in screen.text for name in guest)] == [own]
    screens[2].say("Deutsch")
    assert [screen.display.language for screen in screens] == ["en", "en", "de"]
    screens[1].press("Yes", "I accept")
    assert [entry.visitor for entry in desk.logged] == ["Ivo Petrak"]
    desk.press("Cancel")
    screens[2].press("Ja", "Ich stimme zu")
    assert [(entry.visitor, entry.host) for entry in desk.logged] == list(GUESTS[1:])
    assert not any("Mei" in words or "Priya" in words for moment in desk.text_desk.moments for words in moment.said)
    desk.run(5)
    assert SCREENS.name not in desk.text_desk.engine.state.board and desk.pages.displays.others == {}

    engine = Engine(desk.site.config)
    for moment in desk.text_desk.moments:
        # Through JSON at every turn, as from a recording's keyframe.
        if moment.orders:
            engine.restore(fmt.unpacked(fmt.adapter(type(moment.before)).validate_json(_json(moment.before))))
        again = engine.tick(moment.t, moment.now, moment.inputs)
        assert (again.orders, again.after.board) == (moment.orders, moment.after.board)


def _json(state):
    return fmt.adapter(type(state)).dump_json(fmt.packed(state))


def test_a_further_screen_signs_out_takes_deliveries_calls_staff_and_times_out(desk):
    side = Screen(desk, "westdoor")
    desk.to_read_back()
    desk.press("Yes")
    side.press("Sign out")
    side.fill("Nora Quill")
    assert "signed out" in side.press("Yes").caption and desk.logged[0].left
    side.press("That's all", "Delivery")
    side.fill("Tom Bell")
    assert "leave it at the desk" in side.press("Yes").caption
    side.press("That's all", "Call a person")
    assert [alert.title for alert in desk.alerts] == ["A visitor asks for a person"]
    assert "another kiosk screen" in desk.alerts[0].text
    side.to_read_back()
    desk.run(11)
    assert side.display.closes_in_s
    side.post("touch")
    desk.run(0.2)
    assert "Nora Quill" in side.display.caption
    desk.run(31)
    assert side.display.visit is None


def test_an_emergency_at_any_screen_and_an_evacuation_reach_them_all(desk):
    screens = [desk, Screen(desk, "westdoor"), Screen(desk, "eastdoor")]
    screens[1].press("Check in")
    screens[1].fill("Rosa Fire")
    screens[1].press("Yes")
    assert desk.alerts[0].urgent and all(screen.display.emergency for screen in screens)
    screens[2].say("It is in the west stairwell")
    assert "west stairwell" in desk.alerts[-1].text
    desk.text_desk.say(AllClear())
    screens[1].to_read_back()
    desk.text_desk.say(Evacuate())
    screens[1].say("Yes")
    assert all(screen.display.emergency and not screen.display.buttons for screen in screens) and desk.logged == []


def test_erasure_takes_a_further_screens_visitor_and_their_fields_out_of_the_tree_and_the_recording(
    desk_with, tmp_path
):
    desk = desk_with(below=AGREEMENT + KINDS)
    side, engine = Screen(desk, "westdoor"), desk.text_desk.engine
    desk.to_read_back(*GUESTS[0])
    side.to_read_back(*GUESTS[1])
    side.press("Yes", "Building work")
    side.fill("Harbour Joinery", "KX19 PLM", "p-77x")
    secrets = (b"Petrak", b"Harbour", b"KX19", b"p-77x")
    left = _json(_without(Redactor("Ivo Petrak"), engine.state))
    assert b"Nora Quill" in left and not any(secret in left for secret in secrets)
    side.press("I accept")
    recorder = Recorder(path := tmp_path / "run.mcap", fmt.Header(desk.site.config, engine.spec, MONDAY))
    for moment in desk.text_desk.moments:
        recorder.write(moment)
    recorder.close()
    assert Eraser(Redactor("Ivo Petrak")).erase(path) == "redacted"
    left = b"".join(data for _, _, data in messages(path))
    assert b"Nora Quill" in left and [secret for secret in secrets if secret in left] == []


def test_the_first_page_is_the_robots_screen_and_nobody_inherits_its_visitor():
    now, free, busy = [0.0], Displays(), Displays(Display(visit=1.0))
    pairing = Pairing(lambda: now[0])
    assert pairing.screen_of("sidedoor", "own", free) == "sidedoor"
    assert [pairing.screen_of(page, "", busy) for page in ("thefirst", "thesecond")] == ["", "thesecond"]
    now[0] = 60.0
    assert pairing.screen_of("thesecond", "", busy) == "thesecond"
    assert pairing.screen_of("thesecond", "", free) == ""
    assert pairing.screen_of("thetablet", "desk", free) == ""
    assert pairing.screen_of("thesecond", "", free) == "thesecond"
