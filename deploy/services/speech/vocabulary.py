"""What the recognisers listen for: the site's phrases, and today's names."""

from collections.abc import Iterator
from typing import get_args

from behaviours.commands.robot import Listen
from behaviours.config import TreeConfig
from behaviours.imitation.lesson import phrases as lesson_phrases
from behaviours.kiosk.channels import Expect
from behaviours.receiving.screen import cues, expected
from behaviours.receiving.visit import Question, Visit
from deploy.office.sources import Sources
from deploy.runtime.channel import Channel
from deploy.runtime.remote import READY
from deploy.runtime.service import Setup
from knowledge.receiving.directory import Directory
from perception.speech.grammar import ExpectedPhrases, Names
from perception.text import fold

REFRESH_S = 2.0
SLOWEST_S = 60.0
"""For fetching a calendar, compiling a grammar or decoding, before the process counts as hung."""
MOST_HOSTS = 500
"""Of a longer staff list, only those with a visitor today are listened for."""
MOST_PHRASES = 2000
"""For a robot, which compiles its list at each question."""
EVERY_EXPECT = (
    Expect(),
    Expect(in_lesson=True),
    Expect(in_help=True),
    *(Expect(True, question) for question in (None, *get_args(Question))),
)


def expectation(expect: Expect, config: TreeConfig) -> ExpectedPhrases:
    def listed(kind: str, table: str = "hearing") -> tuple[str, ...]:
        return tuple(filter(None, (phrase.strip().lower() for phrase in config.phrases[f"{table}.{kind}"].split(";"))))

    phrases = expected(Visit(0.0, question=expect.question) if expect.in_visit else None, config)
    more = listed("agreements") if expect.question == "confirm" else ()
    more += listed("introductions") if any("{visitor}" in phrase for phrase in phrases) else ()
    more += lesson_phrases(config) if expect.in_lesson else ()
    if expect.in_help:
        words = *cues(config, "yes"), *cues(config, "no"), *config.phrases["helping.stop_words"].split(",")
        names = *expect.taught, *(kind.name for kind in config.helping.things)
        choices = (
            form.replace("{thing}", name) for form in config.phrases["helping.choices"].split(";") for name in names
        )
        more += tuple(word.strip().lower() for word in (*words, *choices))
    # First, so that they are never what a robot's list has no room for.
    reports, places = listed("reports", "emergency_listen"), ("", *listed("places", "emergency_listen"))
    words = *config.emergency.words, config.phrases["emergency_button.false_alarm"]
    urgent = dict.fromkeys(
        one.replace("{place}", place).strip().lower() for place in places for one in (*reports, *words)
    )
    return ExpectedPhrases((*urgent, *phrases, *more, *listed("questions")), listed("before"), listed("after"))


def names_in(directory: Directory) -> Names:
    visitors, hosts = directory.spoken_names()
    meetings = frozenset((fold(visitor), fold(host)) for visitor, host in directory.meetings())
    if len(hosts) > MOST_HOSTS:
        hosts = sorted({host for _, host in directory.meetings()})
    return Names(tuple(visitors), tuple(hosts), meetings)


def written_out(expected: ExpectedPhrases, names: Names) -> tuple[str, ...]:
    """For a recogniser that knows only whole phrases, shortest first. It cannot take a spelling or a code.

    No phrase holds two names: the host's alone could then carry a stranger to another visitor's name.
    """

    def filled(phrase: str) -> Iterator[str]:
        for blank, listed in (("{visitor}", names.visitors), ("{host}", names.hosts)):
            yield from (phrase.replace(blank, name) for name in listed if blank in phrase)

    plain = [phrase for phrase in expected.phrases if "{" not in phrase]
    forms = sorted((phrase for phrase in expected.phrases if phrase.count("{") == 1), key=len)
    return tuple(dict.fromkeys([*plain, *(phrase for form in forms for phrase in filled(form))]))[:MOST_PHRASES]


def serve(channel: Channel, setup: Setup) -> None:
    """Receives each `Expect`, and sends a `Listen` whenever that or the names have changed."""
    sources, config = Sources(setup.site, setup.now(setup.clock())), setup.site.config
    channel.send(READY)
    expect, sent = Expect(), None
    while not channel.closed.is_set():
        if sent != (expect, sources.directory):
            sent = expect, sources.directory
            channel.send(Listen(written_out(expectation(expect, config), names_in(sources.directory))))
        if received := channel.receive(REFRESH_S):
            expect = received[-1]
        else:
            with channel.busy(SLOWEST_S):
                sources.refresh(setup.now(setup.clock()))
