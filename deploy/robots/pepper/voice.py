"""Pepper's speech, which can be cut short and is never markup."""

import unicodedata
from collections.abc import Collection

from babel import Locale

from deploy.robots.pepper.connection import Call, Connection

_OTHER_NAMES = {"pt": "Brazilian", "zh": "MandarinTaiwan", "nb": "Norwegian"}
"""NAOqi calls every other language by its usual English name."""


def voices_among(installed: Collection[str]) -> dict[str, str]:
    """NAOqi's name for each installed language, by its code."""
    names = (*_OTHER_NAMES.items(), *Locale("en").languages.items())
    return {code: name for code, name in names if name in installed}


def plain(text: str) -> str:
    """Without what opens a NAOqi tag (backslash), a call (caret) or an event (dollar). Accents stay."""
    kept = (c if c.isprintable() and c not in "\\^$" else " " for c in unicodedata.normalize("NFC", text))
    return " ".join("".join(kept).split())


class PepperVoice:
    """NAOqi runs calls side by side, so a `stopAll` can overtake the words before it or cut the words after it."""

    def __init__(self, connection: Connection, language: str) -> None:
        self._connection, self._language = connection, language
        self.voices = voices_among(connection.call("ALTextToSpeech.getAvailableLanguages"))
        self._waiting, self._voice = "", language
        self._saying: Call | None = None
        self._stopping: Call | None = None

    def say(self, text: str, language: str = "") -> None:
        """NAOqi refuses a language that is not installed, so that is left to the usual voice."""
        if self._saying:
            self.hush()
        self._waiting, self._voice = plain(text), self.voices.get(language, self._language)
        self.speaking()

    def hush(self) -> None:
        self._waiting = ""
        self._stopping = self._stopping or self._connection.start("ALTextToSpeech.stopAll")

    def speaking(self) -> bool:
        """Also sends whatever was waiting for its turn."""
        if self._saying and self._saying.done():
            said, self._saying = self._saying, None
            if not self._stopping:
                said.result()
        if self._stopping and self._stopping.done():
            self._stopping = self._connection.start("ALTextToSpeech.stopAll") if self._saying else None
        if self._waiting and not self._stopping:
            text, self._waiting = self._waiting, ""
            within_s = 10 + 0.3 * len(text)
            self._saying = self._connection.start("ALTextToSpeech.say", text, self._voice, within_s=within_s)
        return bool(self._waiting or self._saying)
