"""Listen: every way in which a visitor's words move their visit on. The first that fits is taken."""

from collections.abc import Callable

from py_trees.behaviour import Behaviour

from behaviours.desk import Desk
from behaviours.receiving import answers, form, requests
from behaviours.receiving.answers import Changes, Turn
from behaviours.receiving.listening import (
    IsFromVisitor,
    IsMeantForDesk,
    LetItPass,
    Note,
    OpenVisit,
    TakeReading,
    is_something_said,
    means,
)
from trees.composites import first_of, when


def listen(desk: Desk) -> Behaviour:
    """Above all that speaks, so that an answer cuts its question short."""
    return when("Listen", [
        is_something_said(desk),
        first_of("Whose words", [
            IsFromVisitor(desk),
            when("A newcomer's", [IsMeantForDesk(desk), OpenVisit(desk)]),
            LetItPass(desk),
        ]),
        first_of("What they mean", [
            doubt(desk),
            entry(desk),
            answer(desk),
            request(desk),
            Note(desk, requests.misunderstand),
        ]),
    ])  # fmt: skip


def doubt(desk: Desk) -> Behaviour:
    return first_of("A doubt", [
        on(desk, "perhaps an emergency", requests.may_be_urgent, requests.note_readings),
        on(desk, "perhaps someone else's words", requests.may_be_anothers, requests.ask_again),
        when("One of two meanings", [means(desk, "one of two meanings", requests.chooses), TakeReading(desk)]),
    ])  # fmt: skip


def entry(desk: Desk) -> Behaviour:
    return first_of("An entry on the form", [
        on(desk, "a step back", form.goes_back, form.go_back),
        on(desk, "the start of the form", form.starts_check_in, form.start_check_in),
        on(desk, "a wish to give a code", form.has_a_code, form.ask_for_code),
        on(desk, "a typed or scanned code", form.fills_code, form.take_code),
        on(desk, "a typed name", form.fills_name, form.take_name),
        on(desk, "a typed host", form.fills_host, form.take_host),
        on(desk, "a kind of visit", form.names_kind, form.take_kind),
        on(desk, "nothing for the field", form.skips_detail, form.skip_detail),
        on(desk, "something for the field", form.fills_detail, form.take_detail),
        on(desk, "a yes to the agreement", form.accepts_agreement, form.accept_agreement),
        on(desk, "a no to the agreement", form.declines_agreement, form.decline_agreement),
        on(desk, "beside the point", form.is_beside_the_point, form.ask_once_more),
    ])  # fmt: skip


def answer(desk: Desk) -> Behaviour:
    return first_of("An answer", [
        on(desk, "a name that was only heard", requests.gives_unclear_name, requests.have_it_spelt),
        on(desk, "a yes to calling someone", answers.accepts_call, answers.call),
        on(desk, "a no to calling someone", answers.declines_call, answers.do_without),
        on(desk, "a correction", answers.corrects, answers.correct),
        on(desk, "a yes to the read-back", answers.agrees, answers.agree),
        on(desk, "a no to the read-back", answers.refuses, answers.refuse),
        on(desk, "the detail asked for", answers.gives_details, answers.note_details),
        on(desk, "not knowing", answers.cannot_say, answers.go_by_the_rest),
        on(desk, "the end of their party", answers.ends_party, answers.close_party),
    ])  # fmt: skip


def request(desk: Desk) -> Behaviour:
    return first_of("A request", [
        on(desk, "either of two things", requests.is_ambiguous, requests.note_readings),
        on(desk, "a need for a person", requests.wants_person, requests.note_need),
        on(desk, "what is done already", requests.is_done_already, requests.say_so),
        on(desk, "an errand", requests.has_errand, requests.start_errand),
        on(desk, "a question", requests.asks_question, requests.note_question),
        on(desk, "a chat", requests.chats, requests.note_chat),
        on(desk, "a wish to hear it again", requests.wants_repeat, requests.repeat),
        on(desk, "a wish for time", requests.needs_time, requests.give_time),
        on(desk, "a goodbye", requests.is_finished, requests.finish),
        on(desk, "a greeting", requests.goes_on, requests.invite),
    ])  # fmt: skip


def on(desk: Desk, words: str, test: Callable[[Turn], bool], change: Callable[[Turn], Changes]) -> Behaviour:
    return when(words.capitalize(), [means(desk, words, test), Note(desk, change)])
