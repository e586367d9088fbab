import pytest

from perception.speech.answers import DICTATION_S, END_S, HESITATION_S, Answers
from tests.perception.speech.scripted import Opinion

ANSWERS = Answers(["en", "de", "fr"])


@pytest.mark.parametrize(
    ("scores", "text"),
    [
        ({"Yeah.": -2.3, "Yes.": -6.6, "No.": -4.8}, "No."),
        ({"Yeah.": -1.7, "Yes.": -2.1, "No.": -7.5}, "Yes."),
        ({"Yeah.": -1.5, "Okay.": -2.0, "Yes.": -5.6, "No.": -5.9}, ""),
        ({"Yes.": -1.5, "No.": -1.9}, ""),
        ({"Yeah.": -0.2, "Yes.": -4.0}, "Yeah."),
        ({"Yeah.": -0.5, "Yes.": -6.0, "No.": -3.0}, "No."),
        ({"Nine.": -1.0, "Nein.": -2.0}, "Nein."),
        ({"Stop.": -0.4, "Yes.": -7.0, "No.": -5.0}, "Stop."),
        ({"No, Tom.": -0.5, "No.": -3.0}, "No, Tom."),
    ],
)
def test_a_yes_or_a_no_is_chosen_by_its_likelihood_and_noise_is_neither(scores, text):
    assert ANSWERS.read(Opinion(scores), 0.4, "confirm").text == text


def test_a_long_utterance_that_the_model_takes_for_noise_is_searched_again():
    heard = Opinion({"Yeah.": -2.0, "": -2.5, "Two six eight four.": -3.0})
    assert ANSWERS.read(heard, 2.0, "code").text == "Two six eight four."


def test_letters_are_summed_over_their_ways_of_being_written():
    heard = Opinion({"B E L": -1.5, "B-E-L-L": -1.8, "B E L L.": -1.9})
    assert ANSWERS.read(heard, 2.0, "spelling").text == "B E L L"


def test_a_name_that_is_said_whole_does_not_pass_for_a_spelling():
    assert ANSWERS.read(Opinion({"Vogt.": -1.0, "VOGT": -2.0}), 0.5, "spelling").text == "Vogt."


@pytest.mark.parametrize(
    ("text", "asking", "wait_s"),
    [
        ("Yes.", "confirm", END_S),
        ("Yes, it is.", "confirm", END_S),
        ("I'm here to see Tom Bell.", "opening", END_S),
        ("I don't.", "opening", END_S),
        ("Four seven one.", "opening", DICTATION_S),
        ("My code is 471-", "opening", DICTATION_S),
        ("Vier sieben", "name", DICTATION_S),
        ("4712 9356", "code", HESITATION_S),
        ("Vogt, V-O-", "name", DICTATION_S),
        ("Victor Oscar", "spelling", DICTATION_S),
        ("My name is.", "name", HESITATION_S),
        ("Je viens voir", "opening", HESITATION_S),
    ],
)
def test_an_answer_that_may_go_on_is_waited_for(text, asking, wait_s):
    assert ANSWERS.patience_s(text, asking) == wait_s
