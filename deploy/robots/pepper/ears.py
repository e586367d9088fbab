"""Pepper's own recogniser, which knows only the phrases that it is given."""

import contextlib
from typing import Any

from deploy.robots.pepper.connection import Connection, RefusedError
from deploy.robots.pepper.keeper import Keeper

NAME = "usher"
_COMPILING_S = 60.0


class Ears(Keeper[tuple[str, ...]]):
    service = "ALSpeechRecognition"
    nothing = ()

    def __init__(self, connection: Connection, kept: list[tuple[str, ...]], language: str) -> None:
        self._language = language
        super().__init__(connection, kept)

    def keep(self, wanted: tuple[str, ...], *, new: bool) -> None:
        if not new:
            return
        # Also ends a subscription that an earlier run left.
        with contextlib.suppress(RefusedError):
            self._call("unsubscribe", NAME)
        if not wanted:
            return
        self._call("pause", True)
        try:
            if self._call("getLanguage") != self._language:
                self._call("setLanguage", self._language)
            self._learn(list(wanted))
        finally:
            self._call("pause", False)
        # Otherwise it beeps at every sound and takes the eyes for itself.
        self._call("setAudioExpression", False)
        self._call("setVisualExpression", False)
        self._call("subscribe", NAME)

    def _learn(self, phrases: list[str]) -> None:
        try:
            self._call("setVocabulary", phrases, False)
        except RefusedError:
            # "modifiable_grammar already exists". Users find that a change of language clears it.
            self._call("removeAllContext")
            others = [language for language in self._call("getAvailableLanguages") if language != self._language]
            for language in [*others[:1], self._language]:
                self._call("setLanguage", language)
            self._call("setVocabulary", phrases, False)

    def _call(self, method: str, *args: object) -> Any:
        return self.connection.call(f"{self.service}.{method}", *args, within_s=_COMPILING_S)
