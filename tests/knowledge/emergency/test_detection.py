import pytest

from knowledge.emergency.detection import kind_of


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("fire", "The elevator caught fire"),
        ("fire", "FIIIRE!!"),
        ("fire", "I'm here to see Tom Bell but there's smoke coming from the kitchen"),
        ("fire", "there is no emergency exit here"),
        ("fire", "Im Keller brennt es"),
        ("fire", "ça sent le brûlé au deuxième"),
        ("gas", "it stinks of gas by the boiler"),
        ("gas", "Hier riecht es nach Gas"),
        ("medical", "my colleague has fallen down the stairs"),
        ("medical", "we need an ambulence"),
        ("medical", "Sie ist ohnmaechtig"),
        ("medical", "jai mal a la poitrine"),
        ("medical", "She had an operation last week. Now she can't breathe"),
        ("trapped", "two people are stuck in the goods lift"),
        ("trapped", "On est coincés dans l\u2019ascenseur"),
        ("threat", "that man has a knife"),
        ("threat", "Da ist ein Mann mit einer Waffe"),
        ("other", "Au secours"),
        (None, "I could murder a cup of tea"),
        (None, "Sorry, I was stuck in traffic"),
        (None, "I'm here for the fire safety training"),
        (None, "It's not an emergency"),
        (None, "I have a meeting with Mrs. Blood"),
        (None, "Sarah Burns"),
        (None, "What do I do in case of fire?"),
        (None, "Ich möchte zu Herrn Brand"),
        (None, "Je meurs de faim"),
        (None, "help"),
        (None, ""),
    ],
)
def test_a_report_is_told_from_talk_that_resembles_one(kind, text):
    assert kind_of(text) == kind


def test_a_sites_own_words_always_count_and_are_no_pattern():
    assert kind_of("I have a meeting. Is Angela here?", ("is angela here",)) == "other"
    assert kind_of("Is Angelika here?", ("angel", ".* x")) is None
