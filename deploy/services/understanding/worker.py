"""The interpreter, kept abreast of the staff list and the day's appointments."""

import logging
import sqlite3
from contextlib import closing, suppress

from behaviours.revision import SettingsRevised
from deploy.office.last_good import CopyReader
from deploy.runtime.channel import Channel
from deploy.runtime.remote import READY
from deploy.services.understanding.site_words import by_signs, site_words, words_for
from deploy.site.folder import Site
from knowledge.understanding.interpreter import Interpreter
from perception.percepts.speech import Asking, Heard, Meaning

log = logging.getLogger(__name__)
REFRESH_S = 0.5
SLOWEST_S = 60.0
"""For taking in a long staff list, before the process counts as hung."""
MOST_APPOINTMENTS = 20_000
"""The soonest, which are today's unless the site is very large."""


class SiteInterpreter:
    def __init__(self, site: Site) -> None:
        self._interpreter, self._copy = Interpreter(site_words(site)), CopyReader(site)
        self._site = site

    def revise(self, revision: SettingsRevised) -> None:
        self.close()
        words = words_for(revision.applied_to(self._site.config), self._site.folder)
        self._interpreter, self._copy = Interpreter(words), CopyReader(self._site)
        self.refresh()

    def refresh(self) -> None:
        """The names only help, so a database that cannot be read leaves the last ones in use."""
        with suppress(sqlite3.Error):
            if kept := self._copy.news():
                coming = kept.appointments[:MOST_APPOINTMENTS]
                self._interpreter.know(kept.directory.colleagues if kept.directory else [], coming)

    def interpret(self, heard: Heard, asking: Asking) -> Meaning:
        try:
            return self._interpreter.interpret(heard, asking)
        except Exception as error:
            # Its message may quote the visitor.
            log.error("an utterance could not be interpreted: %s", type(error).__name__)
            return by_signs(heard, asking)

    def close(self) -> None:
        self._copy.close()


def serve(channel: Channel, site: Site) -> None:
    """Receives a number, the words and the open question, and sends the number and the meaning. Also new topics."""
    with closing(SiteInterpreter(site)) as interpreter:
        interpreter.refresh()
        channel.send(READY)
        while not channel.closed.is_set():
            for message in channel.receive(REFRESH_S):
                if isinstance(message, SettingsRevised):
                    with channel.busy(SLOWEST_S):
                        interpreter.revise(message)
                else:
                    number, heard, asking = message
                    channel.send((number, interpreter.interpret(heard, asking)))
            with channel.busy(SLOWEST_S):
                interpreter.refresh()
