import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from behaviours.commands.robot import Ability
from deploy.robots.icub.driver import IcubDriver
from deploy.robots.icub.words import PIECE, pieces
from tests.deploy.robots.icub.bench import changed, connect
from tests.deploy.robots.pepper.waiting import until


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


def test_text_with_no_words_ends_without_being_sent(standin, driver):
    before = standin.said
    driver.say('"$" ...')
    until(lambda reading: not reading.speaking, driver)
    assert standin.said == before


def test_a_site_can_do_without_speech_and_camera(standin):
    driver = connect(IcubDriver(changed(standin, speech="", camera="")))
    assert Ability.SPEAK not in driver.abilities and driver.read().joints and driver.picture() is None
    driver.close(hand_back=True)
