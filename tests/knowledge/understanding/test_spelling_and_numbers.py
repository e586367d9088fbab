import pytest

from deploy.services.understanding.site_words import example_folders
from knowledge.understanding.numbers import Numbers
from knowledge.understanding.spelling import SpellingReader
from knowledge.understanding.words import read_lexicon, split

LEXICONS = [read_lexicon(folder) for folder in example_folders()]


@pytest.mark.parametrize(
    ("asked", "text", "joined"),
    [
        (False, "it's k-a-y-a", "it 's Kaya"),
        (False, "Ute Fogt, V O G T, for Sam", "Ute Vogt , for Sam"),
        (False, "Ute Fogt U T E V O G T", "Ute Vogt"),
        (False, "Paula, P A U L A", "Paula"),
        (False, "il y a un colis", "il y a un colis"),
        (False, "Anton Richard is expecting me", "Anton Richard is expecting me"),
        (True, "K wie Kaufmann, Ü, H, Doppel N", "Kühnn"),
        (True, "B as in Victor, A, L", "Val"),
        (True, "R comme Robert, O, deux S, I", "Rossi"),
        (True, "Yankee Oscar Uniform", "You"),
        (True, "why ay tee ee ess", "Yates"),
        (True, "O apostrophe D E A", "O'Dea"),
        (True, "L I space W U", "Li Wu"),
        (True, "why do you ask", "why do you ask"),
    ],
)
def test_a_spelling_becomes_one_word(asked, text, joined):
    assert " ".join(word.text for word in SpellingReader(LEXICONS).joined(split(text), asked=asked)) == joined


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("half past nine", "09:30"),
        ("halb zehn", "09:30"),
        ("dix heures moins le quart", "09:45"),
        ("nine forty five", "09:45"),
        ("945", "09:45"),
        ("2:15pm", "14:15"),
        ("14 Uhr 15", "14:15"),
        ("noon", "12:00"),
        ("27:80", ""),
        ("soon", ""),
    ],
)
def test_a_time_is_read_as_each_language_says_it(text, time):
    words = split(text)
    assert Numbers(LEXICONS).time(words, range(len(words))) == time


@pytest.mark.parametrize(
    "text", ["4409-7123", "double four oh nine, seven one two three", "44 null neun soixante et onze 23"]
)
def test_digits_are_joined_however_they_are_said(text):
    assert [digits for _, digits in Numbers(LEXICONS).runs(split(text))] == ["44097123"]
