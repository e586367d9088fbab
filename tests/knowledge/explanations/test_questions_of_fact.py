"""Who, how many, whether and in what order are answered from the record, and not with some decision's reason."""

from itertools import permutations

import pytest

from tests.knowledge.explanations.asking import after, ask

DEEDS = {"greet": "greet {}", "check in": "check {} in", "say goodbye": "say goodbye to {}"}


@pytest.mark.parametrize(("first", "second"), list(permutations(DEEDS, 2)))
def test_an_order_of_two_deeds_is_corrected_just_when_it_is_wrong(first, second):
    when = {one.action: one.when for one in after("bystander").record.events}
    deeds = DEEDS[first].format("Ana"), DEEDS[second].format("her")
    for joint, holds in (("before", when[first] < when[second]), ("after", when[first] > when[second])):
        answer = ask("bystander", f"why did you {deeds[0]} {joint} you did {deeds[1]}?")
        assert answer.event.action == first
        assert (answer.text.startswith("In fact"), "because" in answer.text) == (not holds, holds)


@pytest.mark.parametrize(
    ("scenario", "question", "words"),
    [
        ("group", "why was Lucy booked in before Omar?", "In fact I checked Lucy Webb in after I checked Omar"),
        ("morning", "why did you greet the courier after Ana?", "to wait because I was still serving someone else"),
        ("morning", "why did you greet Ben before the courier?", "In fact I greeted Ben Adeyemi after I greeted the"),
        # She came twice, once before him and once after.
        ("morning", "why did you greet Ana before Ben?", "I greeted Ana Ruiz because"),
        ("morning", "why did you check Ana and Ben in?", "details. I checked Ben Adeyemi in because"),
        ("group", "who was checked in?", "Omar Farouk in to see Priya Nair at 9:25. I checked Lucy Webb in"),
        ("morning", "how many people came?", "4 visits: Ana Ruiz (checked in to see Tom Bell), the courier, Ben"),
        ("morning", "how many visitors came yesterday?", "which is not complete, has no visit"),
        ("queue", "did either of those two get checked in?", "no record of checking anyone in"),
        ("applause", "did that person ever give a name?", "I have no name for them."),
        ("morning", "who are you?", "I don't know."),
        ("group", "he said Lucy Web, so why have you put Webb?", 'I took "Lucy Web" to mean Lucy Webb'),
        ("which", "how sure were you that you should help?", "but I was only 88 percent sure which thing was meant"),
        ("applause", "why didn't you ask for their name again?", "I have that on record only once."),
    ],
)
def test_staff_get_what_the_record_holds(scenario, question, words):
    assert words in ask(scenario, question).text


@pytest.mark.parametrize(
    "question",
    ["who came this morning?", "how many people did you greet?", "did anyone bring a parcel?", "who was checked in?"],
)
def test_a_visitor_learns_of_nobody_else(question):
    text = ask("morning", question, "visitor").text
    assert not any(word in text for word in ("Ben", "courier", "Sam", "Grace", "visits"))


@pytest.mark.parametrize(
    ("scenario", "question", "words"),
    [
        ("bystander", "why did you read the names back three times?", "I have that on record 2 times."),
        ("applause", "why did you say good evening?", 'My words were: "Good morning'),
        ("directing", "why did you want the book moved three squares?", "2 squares to your right"),
        ("directing", "why did you have them move the pen?", "I have no record of"),
        ("unaided", "why did you keep pushing the badge?", "Then I stopped helping person 2 because they said no."),
        ("withdrawing", "You mentioned a map and never gave them one. Why?", "I withdrew my offer"),
        ("withdrawing", "why did you say the lift was out of order?", "The lift and the stairs are on my right."),
    ],
)
def test_a_particular_that_is_misremembered_is_put_right(scenario, question, words):
    assert words in ask(scenario, question).text


def test_a_what_if_may_put_its_outcome_as_a_statement():
    answer = ask("bystander", "If I say no, you still register me?", "visitor")
    assert "I would not have checked you in then" in answer.text
    assert "cannot vary" not in answer.text
