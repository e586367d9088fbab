"""The languages that a site can speak: those that Usher ships, and those in its own `languages` folder."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from babel import Locale, UnknownLocaleError
from pydantic import BaseModel, SecretStr

from behaviours import languages
from behaviours.config import default_phrases, flatten
from behaviours.languages.texts import ENGLISH, versions_of
from deploy.site.phrases import read_added, read_own
from deploy.site.plugins import Plugin
from deploy.site.toml import Origin, Place, choices, read_toml, refusal
from perception.errors import InputError

SHIPPED = Path(languages.__file__).parent
FOR_STAFF = (
    "message.",
    "trouble.",
    "emergency_alert.",
    "fall_alert.",
    "acknowledge.",
    "roll_call.",
    "reply.",
    "calm.alert",
    "calm.advice",
)
"""How the keys start of the phrases that are always in the site's first language."""
_FOR_EMERGENCIES = ("emergency.", "emergency_button.", "fall.", "kiosk.")
_HEARD = ("words.", "emergency_listen.", "fall_listen.")
"""Those that are never said or shown, and need no translation."""
_FILES = "languages/*/phrases.toml"

Phrases = dict[str, str]


@cache
def shipped_phrases() -> dict[str, Phrases]:
    """By language, without English."""
    return {path.parent.name: flatten(read_toml(path)) for path in sorted(SHIPPED.glob("*/phrases.toml"))}


@dataclass(frozen=True)
class Phrasebook:
    by_language: Mapping[str, Phrases]
    """Usher's, then the extensions', then those of the site's `languages` folder. English has every phrase."""
    reworded: Phrases
    """The site's `phrases.toml`, which is in its first language."""

    def complete(self, first: str) -> Phrases:
        return self.by_language[ENGLISH] | self._in(first) | self.reworded

    def translations(self, spoken: Sequence[str]) -> dict[str, Phrases]:
        def is_needed(key: str, code: str) -> bool:
            return not key.startswith(FOR_STAFF) if code in spoken else key.startswith(_FOR_EMERGENCIES)

        others = (code for code in self.by_language if code != spoken[0])
        return {code: {key: text for key, text in self._in(code).items() if is_needed(key, code)} for code in others}

    def missing(self, code: str, first: str) -> list[str]:
        """The phrases that the desk would use in that language, and has to take from another."""
        has = self._in(code) | (self.reworded if code == first else {})
        wanted = (key for key in self.by_language[ENGLISH] if code == first or not key.startswith(FOR_STAFF))
        return [key for key in wanted if key not in has and not key.startswith(_HEARD)]

    def reworded_only_in_first(self, code: str) -> list[str]:
        """Where the site has its own words, and visitors in that other language still hear Usher's."""
        usual = default_phrases() if code == ENGLISH else shipped_phrases().get(code, {})
        unchanged = (key for key in self.reworded if key in usual and self.by_language[code][key] == usual[key])
        return [key for key in unchanged if not key.startswith((*FOR_STAFF, *_HEARD, "language.", "kiosk.keys"))]

    def _in(self, code: str) -> Phrases:
        usual = {"kiosk.language": code, "language.time": "short", "language.date_and_time": "short"}
        return usual | self.by_language[code]


def read_phrasebook(folder: Path, extensions: Sequence[Plugin] = (), *, skip_unknown: bool = False) -> Phrasebook:
    known = read_added(default_phrases(), [file for plugin in extensions for file in plugin.files("phrases.toml")])
    found = {ENGLISH: known, **shipped_phrases()}
    for path in (file for plugin in extensions for file in plugin.files(_FILES)):
        if (code := path.parent.name) in found or (folder / "languages" / code).is_dir():
            found[code] = found.get(code, {}) | read_own(path, known)
    for path in sorted(folder.glob(_FILES)):
        code = _code_of(path.parent)
        found[code] = found.get(code, {}) | read_own(path, known, skip_unknown=skip_unknown)
    return Phrasebook(found, read_own(folder / "phrases.toml", known, skip_unknown=skip_unknown))


def _code_of(folder: Path) -> str:
    try:
        if folder.name.isalpha() and Locale.parse(folder.name).language == folder.name:
            return folder.name
    except (ValueError, UnknownLocaleError):
        pass
    raise InputError(f'{folder}: name this folder by its language\'s code in small letters, such as "es" or "nl".')


def check_codes(listed: Sequence[str], settings: BaseModel, book: Phrasebook, path: Origin, within: Place = ()) -> None:
    """Refuse a language that has no phrases, wherever the settings name it."""
    named: list[tuple[Place, str]] = [(("languages", number), code) for number, code in enumerate(listed)]
    for place, code in (*named, *_translated(settings)):
        if code not in book.by_language:
            shown = f'"{code}"' if len(code) < 20 and code.replace("-", "").replace("_", "").isalpha() else "a language"
            advice = f"{choices(code, list(book.by_language))}, or add languages/CODE/phrases.toml to the site"
            raise refusal(path, (*within, *place), f"names {shown}, for which there are no phrases; {advice}")
    if twice := [place for number, (place, code) in enumerate(named) if code in listed[:number]]:
        raise refusal(path, (*within, *twice[0]), "is listed twice")


def _translated(value: object, *place: str | int) -> Iterator[tuple[Place, str]]:
    """The place and language of each version of the site's own texts."""
    if isinstance(value, BaseModel | dict):
        for name, inner in dict(value).items():
            yield from _translated(inner, *place, name)
    elif isinstance(value, tuple):
        for number, item in enumerate(value):
            yield from _translated(item, *place, number)
    elif isinstance(value, SecretStr):
        yield from _translated(value.get_secret_value(), *place)
    elif isinstance(value, str):
        yield from ((place, code) for code in versions_of(value))
