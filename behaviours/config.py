"""What the tree decides by: settings, and the phrases that each feature keeps in a `phrases.toml`.

It heads every recording, so it holds no secret.
"""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Self

from pydantic import Field

from behaviours.aggression.settings import AggressionSettings
from behaviours.emergency.settings import EmergencySettings
from behaviours.helping.settings import HelpingSettings
from behaviours.imitation.settings import ImitationSettings
from behaviours.languages.texts import ENGLISH, version_in, written
from behaviours.motion.settings import MotionSettings
from behaviours.nonverbal.settings import OfferSettings
from behaviours.receiving.settings import ReceptionSettings
from behaviours.safety.settings import SafetySettings
from behaviours.wizard.settings import WizardSettings
from knowledge.explanations.vocabulary import DecisionWording, FactWording
from knowledge.gestures.definitions import Definition
from knowledge.gestures.ontology import Ontology, definitions
from perception.settings import Section
from perception.text import fold

BLANK = re.compile(r"\{(\w+)\}")


def phrase_files() -> list[Path]:
    return sorted(Path(__file__).parent.glob("*/phrases.toml"))


def flatten(tables: Mapping[str, Mapping[str, str]]) -> dict[str, str]:
    return {f"{table}.{name}": text for table, phrases in tables.items() for name, text in phrases.items()}


@cache
def default_phrases() -> dict[str, str]:
    return flatten(tomllib.loads("\n".join(path.read_text("utf-8") for path in phrase_files())))


def fill(phrase: str, values: Mapping[str, object]) -> str:
    """Fill each `{blank}` once, so that a value which looks like a blank stays as it is."""
    return BLANK.sub(lambda blank: str(values[blank[1]]), phrase)


def listed(phrase: str) -> list[str]:
    """The entries of a phrase that lists words to listen for, between commas."""
    return [entry.strip() for entry in phrase.split(",") if fold(entry)]


class TreeConfig(Section):
    name: str = "Example House"
    """What the robot calls this place."""
    languages: tuple[str, ...] = Field(default=(), examples=[["en", "de", "fr"]])
    """The languages that visitors may use. The first is the default, and hosts and staff are written to in it.
    Without this the desk has one language: English, as phrases.toml rewords it. See docs/languages.md."""
    seed: int = 0
    """For the tree's random choices. The same seed and inputs give the same run."""
    reception: ReceptionSettings = ReceptionSettings()
    safety: SafetySettings = SafetySettings()
    emergency: EmergencySettings = EmergencySettings()
    aggression: AggressionSettings = AggressionSettings()
    helping: HelpingSettings = HelpingSettings()
    imitation: ImitationSettings = ImitationSettings()
    offers: OfferSettings = OfferSettings()
    motion: MotionSettings = MotionSettings()
    wizard: WizardSettings = WizardSettings()
    phrases: dict[str, str] = Field(default_factory=default_phrases)
    """In the first language, from `phrases.toml`."""
    translations: dict[str, dict[str, str]] = Field(default_factory=dict)
    """By language, its phrases for visitors. One that the site does not list has only those for an emergency."""
    gestures: tuple[Definition, ...] = ()
    """From the site's `gestures.owl`, if it has one."""
    wording: tuple[DecisionWording | FactWording, ...] = ()
    """For explanations, from the OWL files of the site's extensions."""

    @property
    def spoken(self) -> tuple[str, ...]:
        """The codes of the desk's languages, its default first."""
        return self.languages or (ENGLISH,)

    def in_language(self, code: str) -> Self:
        """For a visitor who speaks that language. What it lacks, and all that is for staff, stays in the first."""
        if code not in self.translations:
            return self
        languages = tuple(dict.fromkeys((code, *self.spoken)))
        return self.model_copy(update={"languages": languages, "phrases": self.phrases | self.translations[code]})

    def phrase(self, key: str, /, **values: object) -> str:
        if key not in self.phrases:
            raise KeyError(f'there is no phrase "{key}"; add it to phrases.toml')
        if "time" in values:
            values["time"] = written(values["time"], self.spoken[0], self.phrases)
        own = {name: self.local(value) if isinstance(value, str) else value for name, value in values.items()}
        return fill(self.phrases[key], {"site": self.name, **own})

    def in_any_language(self, key: str) -> list[str]:
        """The entries of a phrase that lists words to listen for, in every language that the desk speaks."""
        return [one for phrases in (self.phrases, *self.translations.values()) for one in listed(phrases.get(key, ""))]

    def local(self, text: str) -> str:
        """One of the site's own texts, which it may have given in several languages."""
        return version_in(text, self.spoken)

    @property
    def ontology(self) -> Ontology:
        return Ontology(self.gestures or definitions().values(), self.aggression.least_confidence)
