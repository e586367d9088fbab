import re

import pytest

from behaviours.perceiving.robot import StaffStop
from behaviours.receiving.visit import Touched
from deploy.office import acknowledgements, visitor_log
from deploy.services.kiosk.theme import contrast, theme_of
from perception.errors import InputError
from perception.percepts.speech import Heard


def check_in(desk, name="Nora Quill"):
    desk.say("Check in")
    assert desk.say(f"I'm {name}, here to see Tom Bell").choices == ("Yes", "No")
    return desk.say("Yes")


def test_a_visitor_checks_in_while_the_robot_is_stopped_and_leaves_nothing_on_the_screen(desk):
    desk.text_desk.say(StaffStop())
    assert "you're checked in" in check_in(desk).caption
    assert [(entry.visitor, entry.host) for entry in visitor_log.roll_call(desk.site)] == [("Nora Quill", "Tom Bell")]
    assert "welcome-in" in desk.say("Wi-Fi").note
    desk.say("That's all")
    shown = desk.fetch(desk.path + "display")[1]
    assert not any(word in shown for word in ("Nora", "Bell", "welcome-in"))


def test_a_late_tap_cannot_answer_a_question_that_it_did_not_see(desk):
    desk.say("Check in")
    seen = desk.say("I'm Nora Quill, here to see Tom Bell").turn
    desk.text_desk.say("I'm here to see Priya Nair")
    assert desk.fetch(desk.path + "say", {"turn": seen, "text": "Yes"})[0] == 409


@pytest.mark.parametrize("key", ["wrong", "k" * 19, "%C3%A9"])
def test_without_the_key_nothing_can_be_read_or_typed(desk, key):
    for path, form in (
        ("", None),
        ("display", None),
        ("say", {"turn": 0, "text": "Check in"}),
        ("touch", {}),
        ("logo", None),
    ):
        assert desk.fetch(f"/kiosk/{key}/{path}", form)[0] == 403
    assert desk.sent == []


def test_other_origins_and_other_paths_get_nothing(desk):
    for origin in ("http://elsewhere.invalid", "null"):
        assert desk.fetch(desk.path + "say", {"turn": 0, "text": "Check in"}, Origin=origin)[0] == 403
    assert {desk.fetch(path)[0] for path in ("/", "/debugger", "/kiosk.html", "/..%2Fpages.py")} == {404}
    assert desk.sent == []


def test_input_is_bounded_and_plain(desk):
    for text, status in ((" ", 400), ("a" * 501, 413), ("a" * 20_000, 413), ("Zoë\x00\n 李\x1b", 204)):
        assert desk.fetch(desk.path + "say", {"turn": 0, "text": text})[0] == status
    desk.fetch(desk.path + "touch", {})
    assert desk.sent == [Heard("Zoë 李", "kiosk"), Touched()]


def test_opening_a_hosts_link_changes_nothing_and_a_button_is_passed_on(desk):
    check_in(desk)
    link = f"/reply/{visitor_log.roll_call(desk.site)[0].token}"
    status, page = desk.fetch(link + "?answer=coming")
    assert (status, visitor_log.roll_call(desk.site)[0].answer) == (200, None)
    assert "Nora Quill is at reception" in page
    assert "kiosk/" not in page
    assert desk.fetch(link, {"answer": "never"})[0] == 400
    assert desk.fetch(link, {"answer": "coming"}, Origin="http://elsewhere.invalid")[0] == 403
    page = desk.fetch(link, {"answer": "five minutes"})[1]
    assert "Your answer is: In five minutes" in page
    assert re.findall('aria-pressed="true">([^<]*)', page) == ["In five minutes"]
    assert "Tom Bell will be with you in five minutes" in desk.run(3).caption


def test_an_expired_link_says_so_and_names_nobody(desk):
    check_in(desk)
    link = f"/reply/{visitor_log.roll_call(desk.site)[0].token}"
    desk.text_desk.t += 3 * 3600
    for status, page in (desk.fetch(link), desk.fetch(link, {"answer": "coming"}), desk.fetch("/reply/unknown")):
        assert (status, "has expired" in page, "Nora" in page) == (410, True, False)
    assert visitor_log.roll_call(desk.site)[0].answer is None


def test_a_name_stays_text_on_the_hosts_page(desk):
    with visitor_log.opened(desk.site) as log:
        entry = log.check_in("<b>{site}</b>", "Tom Bell", "tom", "", None, desk.text_desk.setup.now(0))
    assert "&lt;b&gt;{site}&lt;/b&gt; is at reception" in desk.fetch(f"/reply/{entry.token}")[1]


def test_the_link_in_an_alert_acknowledges_it_only_when_its_button_is_pressed(desk):
    assert desk.fetch(desk.path + "say", {"turn": "a stale one", "text": "Someone has fainted"})[0] == 204
    link = f"/acknowledge/{acknowledgements.token(desk.site, desk.run(1.0).report)}"
    assert desk.fetch(f"/acknowledge/{acknowledgements.token(desk.site, 'an earlier emergency')}", {})[0] == 410
    assert "I am dealing with it" in desk.fetch(link)[1]
    display = desk.run(1.0)
    assert display.emergency and "first aider" in display.caption and not display.note
    assert "acknowledged" in desk.fetch(link, {})[1]
    assert desk.run(1.0).note == "A member of staff has seen the alert."


def test_text_is_legible_in_any_colour_that_a_site_may_choose():
    shades = range(0, 256, 51)
    for theme in (
        theme_of(f"#{red:02x}{green:02x}{blue:02x}") for red in shades for green in shades for blue in shades
    ):
        pairs = ((theme.colour, theme.on_colour), (theme.ink, "#ffffff"), (theme.ink, theme.tint))
        assert min(contrast(*pair) for pair in pairs) >= 4.5
    assert round(contrast("#767676", "#ffffff"), 2) == 4.54


def test_a_logo_that_is_missing_or_no_picture_is_refused_by_name(desk_with, tmp_path):
    with pytest.raises(InputError, match=r"mark\.png: there is no such file"):
        desk_with('logo = "mark.png"\n')
    (tmp_path / "mark.png").write_text("<script>")
    with pytest.raises(InputError, match="not a whole PNG or JPEG"):
        desk_with('logo = "mark.png"\n')
