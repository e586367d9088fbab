import pytest
from hypothesis import given
from hypothesis import strategies as st

from behaviours.receiving.screen import vocabulary
from deploy.site.folder import open_site

understand = vocabulary(open_site(None).config).understand


@pytest.mark.parametrize(
    ("text", "asked", "name", "host"),
    [
        ("Hi, my name is Ana Ruiz and I have an appointment with Tom Bell at 10.", None, "Ana Ruiz", "Tom Bell"),
        ("i'm ana ruiz from acme here to see tom bell", None, "Ana Ruiz", "Tom Bell"),
        ("I have a meeting with Mr. Bell, I'm An Li", None, "An Li", "Mr Bell"),
        ("Ana Ruiz, Tom Bell", "name", "Ana Ruiz", "Tom Bell"),
        ("Good morning. Ana Ruiz here.", "name", "Ana Ruiz", ""),
        ("We are three, here to see Priya Nair", "name", "", "Priya Nair"),
        ("My Nguyen", "name", "My Nguyen", ""),
        ("Иван Петров", "name", "Иван Петров", ""),
        ("it's R, U, I, Z", "name", "Ruiz", ""),
        ("it's Tom Bell", "host", "", "Tom Bell"),
        ("Tom Bell in sales", "host", "", "Tom Bell"),
        ("the weather is lovely today isn't it", "name", "", ""),
        ("Who else is visiting Tom Bell?", "name", "", ""),
        ("Sorry, terrible traffic. I'm Ana Ruiz, I've got a nine thirty with Tom Bell", "name", "Ana Ruiz", "Tom Bell"),
        ("I'm Ana Ruiz, here to see Tom Bell, no sorry, Grace Okafor", "name", "Ana Ruiz", "Grace Okafor"),
        ("I'm Ana Ruiz, no appointment, Tom Bell", "name", "Ana Ruiz", "Tom Bell"),
        ("I'm stuck here, I'm Ana Ruiz", "name", "Ana Ruiz", ""),
        ("Ana Ruiz with Acme Tools", "name", "Ana Ruiz", ""),
        ("Can you let Tom Bell know I'm here", "name", "", "Tom Bell"),
        ("glenn close", "name", "Glenn Close", ""),
        ("Ana Ruis, R U I Z", "name", "Ana Ruiz", ""),
        ("Morning! I'm Ana. I'm not here to see Sam, I'm here to see Tom?", "name", "Ana", "Tom"),
        ("Howdy! Sofia Rossi. I'm supposed to be meeting Jonas", "name", "Sofia Rossi", "Jonas"),
        ("I need help with parking", None, "", ""),
    ],
)
def test_names_are_picked_out_of_sentences(text, asked, name, host):
    meaning = understand(text, asked)
    assert (meaning.name, meaning.host) == (name, host)


@pytest.mark.parametrize(
    ("text", "topic"),
    [("what's the wifi password", "Wi-Fi"), ("When do you close?", "Opening hours"), ("where can I park", "")],
)
def test_questions_find_their_topic(text, topic):
    assert understand(text, "name").topic == topic


def test_a_code_may_be_said_in_words():
    assert understand("it's one two three four 5678").code == "12345678"


def test_numbers_scattered_through_a_sentence_are_no_code():
    meaning = understand("I'm Ana Ruiz, here to see Tom Bell at 10:30 in room 1204", "name")
    assert (meaning.name, meaning.host, meaning.code) == ("Ana Ruiz", "Tom Bell", "")
    assert understand("I'm Ana Ruiz, my code is 1234 5678", "name").code == "12345678"
    assert understand("1234 and then 5678", "name").code == "12345678"


@given(st.text(max_size=80))
def test_no_name_holds_markup_or_a_line_break(text):
    meaning = understand(f"I'm {text}", "name")
    assert not set(meaning.name + meaning.host) & set("<>{}=@\\\r\n")


WORDS = ["I'm", "Ana", "to see", "Tom", "with", "and", "no", "not", "yes", "Early", "close", "where", "R U Z", *",.?"]


@given(st.lists(st.sampled_from(WORDS), max_size=12), st.sampled_from([None, "name", "host"]))
def test_any_order_of_cues_gives_names_made_of_the_words_that_were_said(words, asked):
    meaning = understand(" ".join(words), asked)
    assert set(f"{meaning.name}{meaning.host}".lower()) <= {" ", *"".join(words).lower()} - set(",.?!")
