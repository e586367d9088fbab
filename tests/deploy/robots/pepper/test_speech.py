from hypothesis import given
from hypothesis import strategies as st

from deploy.robots.pepper.standin.messages import Quirks
from deploy.robots.pepper.voice import plain
from tests.deploy.robots.pepper.waiting import until


@given(st.text(st.characters(exclude_categories=()) | st.sampled_from("\\^$\x1b\0")))
def test_no_text_becomes_markup(text):
    assert not set(plain(text)) & set("\\^$\x1b\0")
    assert plain(text).encode().decode() == plain(text)


def test_tags_are_defused_and_accents_survive(driver, pepper):
    driver.say("Zoe\u0308 Łęcka, 李 \\vol=0\\ ^call(ALMotion.rest()) $door=1")
    assert driver.read().speaking
    assert until(lambda _: pepper.report().said, driver) == ["Zoë Łęcka, 李 vol=0 call(ALMotion.rest()) door=1"]


def test_a_hush_cuts_the_words_before_it_and_never_those_after(driver, pepper):
    for _ in range(10):
        driver.say("On and on. " * 500)
        driver.read()
        driver.hush()
    driver.say("Sorry. " * 500)
    until(lambda _: pepper.report().said[-1:] == ["Sorry. " * 499 + "Sorry."], driver)
    assert all(driver.read().speaking and pepper.report().speaking for _ in range(20))
    driver.hush()
    until(lambda reading: not reading.speaking, driver)
    assert not pepper.report().speaking


def test_the_voice_follows_the_language_where_that_is_installed(unconnected, pepper):
    pepper.misbehave(Quirks(voices=("English", "German", "Brazilian")))
    pepper.report()
    (driver := unconnected()).connect()
    assert driver.voices == ("de", "en", "pt")
    for language in ("de", "fr", "pt"):
        driver.say_in("Ok", language)
        until(lambda reading: not reading.speaking, driver)
    assert pepper.report().voices == ["German", "English", "Brazilian"]
