"""Pepper's own recogniser, which knows only the phrases that it is given."""

import contextlib
from typing import Any

from deploy.robots.driver import LinkError
from deploy.robots.pepper.connection import Connection, RefusedError
from deploy.robots.pepper.life import recall
from deploy.robots.pepper.reconciler import Reconciler

NAME = "usher"
PUSHED = "Usher/PushedContexts"
"""Set in the robot's memory while its own contexts are put aside, so that a run after a crash brings them back."""
LONG, LONGEST = 200, 3000
"""Phrases. The robot is deaf while it compiles, so a long list is added to, up to a limit, and not replaced."""
_COMPILING_S = 60.0


class Recogniser(Reconciler[tuple[str, ...]]):
    """It may recognise more than is wanted, which the driver then drops."""

    service = "ALSpeechRecognition"
    nothing = ()

    def __init__(self, connection: Connection, kept: list[tuple[str, ...]], language: str) -> None:
        self._language = language
        self._known: dict[str, None] = {}
        """What it is listening for, the most lately wanted first."""
        super().__init__(connection, kept)

    def keep(self, wanted: tuple[str, ...], *, new: bool) -> None:
        if not new:
            return
        phrases = dict.fromkeys(wanted)
        if wanted and phrases.keys() <= self._known.keys():
            self._known = phrases | self._known
            return
        older, self._known = self._known if len(self._known) > LONG else {}, {}
        # Also ends a subscription that an earlier run left.
        with contextlib.suppress(RefusedError):
            self._call("unsubscribe", NAME)
        if wanted:
            vocabulary = list(phrases | older)[: max(LONGEST, len(phrases))]
            self._learn(vocabulary)
            # Otherwise it beeps at every sound and takes the eyes for itself.
            self._call("setAudioExpression", False)
            self._call("setVisualExpression", False)
            self._call("subscribe", NAME)
            self._known = dict.fromkeys(vocabulary)

    def hand_back(self) -> None:
        """Give the robot's own dialogue its contexts again. Call after `end` and `join`."""
        if self.present and recall(self.connection, PUSHED):
            self.connection.fetch(self.service)
            self.connection.call(f"{self.service}.pause", True)
            self._pop()
            self.connection.call(f"{self.service}.pause", False)

    def _learn(self, phrases: list[str]) -> None:
        self._call("pause", True)
        try:
            # A second vocabulary among the same contexts is refused: "modifiable_grammar already exists".
            if recall(self.connection, PUSHED):
                self._pop()
            if self._call("getLanguage") != self._language:
                self._call("setLanguage", self._language)
            self._call("pushContexts")
            self.connection.call("ALMemory.insertData", PUSHED, "yes")
            self._call("setVocabulary", phrases, False)
        finally:
            self.connection.call(f"{self.service}.pause", False, within_s=_COMPILING_S)

    def _pop(self) -> None:
        # The recogniser may have been restarted since they were pushed.
        with contextlib.suppress(RefusedError):
            self.connection.call(f"{self.service}.popContexts")
        self.connection.call("ALMemory.insertData", PUSHED, "")

    def _call(self, method: str, *args: object) -> Any:
        if self.ending:
            raise LinkError("the driver is closing")
        return self.connection.call(f"{self.service}.{method}", *args, within_s=_COMPILING_S)
