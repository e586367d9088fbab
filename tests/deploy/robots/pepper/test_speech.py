from hypothesis import given
from hypothesis import strategies as st

from deploy.robots.pepper.expression import plain
from deploy.robots.pepper.standin.messages import Quirks
from deploy.robots.sim.stage import Stage
from perception.percepts.speech import Heard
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


def test_phrases_are_heard_once_each_time_and_weak_matches_never(driver, pepper):
    driver.listen(["yes", "I am Zoë  Ruiz"])
    until(lambda: pepper.report().listeners)
    for _ in range(2):
        pepper.hear("I am Zoë Ruiz", 0.75)
        assert until(lambda reading: reading.heard, driver) == (Heard("I am Zoë  Ruiz", "robot", 0.75),)
    pepper.hear("yes", 0.2)
    assert not heard_in_two_polls(driver, pepper)


def test_it_does_not_take_its_own_voice_for_a_visitor(driver, pepper):
    driver.listen(["yes"])
    until(lambda: pepper.report().listeners)
    driver.say("Say yes. " * 100)
    pepper.hear("yes")
    assert not heard_in_two_polls(driver, pepper)


def test_listening_can_be_changed_and_ended_after_a_run_that_crashed(other, unconnected, pepper):
    other.call("ALSpeechRecognition.pause", True)
    other.call("ALSpeechRecognition.setVocabulary", ["stale"], False)
    other.call("ALSpeechRecognition.subscribe", "usher")
    driver, services = unconnected(), other.services()
    driver.connect()
    until(lambda: not pepper.report().listeners)
    for phrases in (["yes"], ["no", "perhaps"]):
        driver.listen(phrases)
        until(lambda phrases=phrases: (now := pepper.report()).vocabulary == phrases and now.listeners)
    # A robot often cannot reach a service on the PC, so listening must not need one.
    assert other.services() == services
    driver.listen([])
    until(lambda: not pepper.report().listeners)


def heard_in_two_polls(driver, pepper):
    """Each change of the battery takes a new round of polling to show."""
    heard = []
    for battery in (50, 60):
        pepper.stage(Stage(battery=battery))
        until(lambda reading, battery=battery: heard.extend(reading.heard) or reading.battery == battery, driver)
    return heard


def test_questions_leave_the_robots_own_dialogue_working_even_after_a_crash(driver, unconnected, pepper):
    for phrases in (["yes"], ["no"]):
        driver.listen(phrases)
        until(lambda phrases=phrases: (now := pepper.report()).vocabulary == phrases and now.listeners)
    driver.close(hand_back=False)
    later = unconnected()
    later.connect()
    later.listen(["perhaps"])
    until(lambda: (now := pepper.report()).vocabulary == ["perhaps"] and now.listeners)
    later.close(hand_back=True)
    assert ((now := pepper.report()).dialogue, now.vocabulary) == (True, [])


def test_a_long_list_is_not_compiled_again_at_each_question_and_only_the_open_one_is_heard(driver, pepper):
    names = [f"I am guest {number}" for number in range(300)]
    for count, phrases in enumerate((names, ["yes", "no"]), 1):
        driver.listen(phrases)
        until(lambda count=count: (now := pepper.report()).compiled == count and now.listeners)
    for phrases in (names, ["yes", "no"], names[:5]):
        driver.listen(phrases)
        pepper.hear(phrases[0])
        assert until(lambda reading: reading.heard, driver)[0].text == phrases[0]
    pepper.hear("yes")
    assert not heard_in_two_polls(driver, pepper)
    assert pepper.report().compiled == 2


def test_the_voice_follows_the_language_where_that_is_installed(unconnected, pepper):
    pepper.misbehave(Quirks(voices=("English", "German", "Brazilian")))
    pepper.report()
    (driver := unconnected()).connect()
    assert driver.voices == ("de", "en", "pt")
    for language in ("de", "fr", "pt"):
        driver.say_in("Ok", language)
        until(lambda reading: not reading.speaking, driver)
    assert pepper.report().voices == ["German", "English", "Brazilian"]
