import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from behaviours.commands.robot import Ability
from deploy.robots.icub.conversions import PIECE, pieces
from deploy.robots.icub.driver import IcubDriver
from tests.deploy.robots.icub.bench import ask, changed, connect, inside, keep_reading, loss
from tests.deploy.robots.pepper.waiting import until, wake

LONG = "This sentence is about as long as one piece of speech can be"


@given(st.text() | st.text('ab "$`\\\n\0;|&<>[]()-.'))
def test_no_piece_holds_syntax_or_is_long(text):
    for piece in pieces(text):
        assert not set(piece) & set('"$`\\\n\0;|&<>[]()') and piece[0] != "-" and len(piece) <= PIECE


@pytest.mark.parametrize("text", ['Ana"; echo "b', "$(echo a) `echo b` $HOME", "-n Zoë O'Neill\\", "a\\\nb! 100%"])
def test_the_shell_command_that_ispeak_builds_only_repeats_the_words(text):
    for piece in pieces(text):
        assert subprocess.check_output(["sh", "-c", f'echo "{piece}" | cat'], encoding="utf-8") == f"{piece}\n"


def test_text_is_cut_between_sentences_and_keeps_its_meaning():
    assert pieces(
        "Dr. Bell & Mrs. Ruiz are in 2.14. It costs $5; O\N{RIGHT SINGLE QUOTATION MARK}Neill pays! Fine?"
    ) == (
        "Dr. Bell and Mrs. Ruiz are in 2.14.",
        "It costs 5 dollars, O'Neill pays!",
        "Fine?",
    )


def test_accents_reach_ispeak_and_speaking_lasts_until_the_last_piece_ends(standin, driver):
    driver.say('Olá Jose\u0301. "Łukasz" 王!')
    assert driver.read().speaking
    until(lambda reading: not reading.speaking, driver)
    assert standin.said[-2:] == ["Olá José.", "Łukasz 王!"]


def test_a_hush_drops_all_that_ispeak_has_not_been_given(standin, driver):
    driver.say("This is the first of many sentences. " + "Another one. " * 20)
    until(lambda _: standin.said[-1:] == ["This is the first of many sentences."], driver)
    driver.hush()
    driver.say("Next.")
    until(lambda reading: not reading.speaking, driver)
    assert standin.said[-1] == "Next." and standin.said.count("Another one.") < 3


def start_saying(standin, driver, text):
    driver.say(text)
    until(lambda _: standin.said[-1:] == [text], driver)


def test_the_link_and_the_motors_work_on_while_ispeak_holds_back_its_status(standin, driver):
    """iSpeak keeps its mutex for the whole utterance."""
    wake(driver)
    start_saying(standin, driver, LONG)
    driver.hush()
    driver.move({"neck_roll": 0.1})
    until(lambda reading: reading.joints["neck_roll"] > 0.099, driver)
    until(lambda reading: not reading.speaking, driver)


def test_the_robot_is_handed_back_in_the_middle_of_an_utterance_however_long(standin, driver):
    wake(driver)
    with inside(standin, "say", LONG * 20):
        until(lambda _: standin.said[-1:] == [LONG * 20], driver)
    driver.say("Goodbye")
    keep_reading(driver, 0.2)
    bridge = driver._bridge.process
    driver.close(hand_back=True)
    assert bridge.returncode == 0 and set(ask(standin, ("/icubSim/head/rpc:i", "[get] [icmd] [cmds]"))[0][2]) == {"pos"}
    with inside(standin, "names") as names:
        assert "/usher" not in names
    standin.kill("face")


def test_an_ispeak_that_hangs_in_the_middle_of_an_utterance_is_noticed(standin):
    driver = connect(IcubDriver(changed(standin, camera="")))
    try:
        start_saying(standin, driver, "Good morning to you")
        standin.freeze("face")
        assert loss(driver) == "/iSpeak does not answer"
    finally:
        standin.revive()
        driver.close(hand_back=False)


def test_text_with_no_words_ends_without_being_sent(standin, driver):
    before = standin.said
    driver.say('"$" ...')
    until(lambda reading: not reading.speaking, driver)
    assert standin.said == before


def test_a_site_can_do_without_speech_and_camera(standin):
    driver = connect(IcubDriver(changed(standin, speech="", camera="")))
    assert Ability.SPEAK not in driver.abilities and driver.read().joints and driver.picture() is None
    driver.close(hand_back=True)


def test_ispeak_is_given_each_languages_options_before_its_words(standin):
    driver = connect(IcubDriver(changed(standin, voices={"en": "-v en", "de": "(setLanguage de-DE)"})))
    assert driver.voices == ("en", "de")
    for text, language in (("Hallo.", "de"), ("Salut.", "fr")):
        driver.say_in(text, language)
        until(lambda reading: not reading.speaking, driver)
    driver.close(hand_back=True)
    assert standin.said[-2:] == ["Hallo. | (setLanguage de-DE)", "Salut. | -v en"]
