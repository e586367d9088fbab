"""What the interpreter is told of a site, and what is understood without it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import behaviours
from behaviours.config import TreeConfig, listed
from behaviours.languages.texts import own_name, versions_of
from behaviours.receiving.form import as_typed
from behaviours.receiving.requests import TAPPED
from behaviours.receiving.screen import LABELS
from deploy.site.folder import Site
from knowledge.emergency import detection
from perception.percepts.speech import Asking, Heard, Meaning
from perception.text import fold

if TYPE_CHECKING:
    from knowledge.understanding.interpreter import SiteWords

SHIPPED = Path(behaviours.__file__).with_name("languages")
LONGEST_NAME = 3
"""Words. A field with more is also read by the model, for an emergency and nothing else."""


def example_folders(site: Path | None = None) -> list[Path]:
    """The shipped languages, then those in the site's own `languages` folder."""
    roots = [SHIPPED, site / "languages"] if site else [SHIPPED]
    return [folder for root in roots for folder in sorted(root.glob("[a-z]*")) if folder.is_dir()]


def site_words(site: Site) -> "SiteWords":
    return words_for(site.config, site.folder)


def words_for(config: TreeConfig, folder: Path | None = None) -> "SiteWords":
    from knowledge.understanding.interpreter import SiteWords

    words: dict[str, list[str]] = {}
    for key, text in (pair for one in (config.phrases, *config.translations.values()) for pair in one.items()):
        table, _, name = key.partition(".")
        if table == "words" and text:
            words.setdefault(LABELS.get(name, name), []).extend(listed(text))
    topics = {str(topic.title): (str(topic.answer), *topic.words) for topic in config.reception.topics}
    return SiteWords(
        example_folders(folder), topics=topics, titles=_titles(config), words=words, buttons=_choices(config)
    )


def _titles(config: TreeConfig) -> dict[str, str]:
    """The title that each of its translations stands for."""
    return {text: str(one.title) for one in config.reception.topics for text in versions_of(one.title).values()}


def _named(config: TreeConfig, table: str) -> dict[str, str]:
    """The name of each phrase of a table, by its text in any of the desk's languages."""
    phrases = (pair for one in (*config.translations.values(), config.phrases) for pair in one.items())
    return {text: key.partition(".")[2] for key, text in phrases if key.startswith(f"{table}.")}


def _choices(config: TreeConfig) -> dict[str, str]:
    """The label that the text of each button stands for."""
    labels = {text: LABELS.get(name, name) for text, name in _named(config, "choice").items() if name != "prompt"}
    return labels | {own_name(code): f"language.{code}" for code in config.languages}


def by_signs(heard: Heard, asking: Asking) -> Meaning:
    """All that can be told of free words without the model."""
    kind = detection.kind_of(heard.text)
    return Meaning(heard, "emergency" if kind else "none", kind or "", asking=asking)


def of_field(read: Meaning) -> Meaning:
    """A field is taken as typed, unless it reports an emergency. British Gas may be either, so the desk asks."""
    typed = as_typed(read.heard, read.asking)
    if read.intent != "emergency":
        return replace(typed, rival=read.rival if read.rival.startswith("emergency") else "")
    return replace(typed, rival=read.label) if detection.may_be_a_name(read.heard.text) else read


class Buttons:
    """What needs no model: the kiosk's buttons and short fields, and the site's own words for an emergency."""

    def __init__(self, config: TreeConfig) -> None:
        buttons = _named(config, "emergency_button")
        self._alarms = {fold(text): kind for text, kind in buttons.items() if kind in get_args(detection.Kind)}
        self._languages = {
            fold(text): code
            for code, phrases in config.translations.items()
            for key, text in phrases.items()
            if key.startswith("emergency_button.") and text != config.phrases[key]
        }
        self._own = [f" {fold(word)} " for word in config.emergency.words if fold(word)]
        self._labels = _choices(config) | {text: name for text, name in buttons.items() if name == "false_alarm"}
        self._ways_out = {fold(text): name for text, name in self._labels.items() if name in ("back", "cancel")}
        self._ways_out |= dict.fromkeys(map(fold, config.in_any_language("kiosk.back_words")), "back")
        choices = _named(config, "choice").items()
        self._consent = {fold(text): LABELS[name] for text, name in choices if name in ("accept", "decline")}
        self._topics = _titles(config) | {str(topic.title): str(topic.title) for topic in config.reception.topics}

    def meaning(self, heard: Heard, asking: Asking) -> Meaning | None:
        if heard.field in ("code", "kind"):
            return as_typed(heard, asking)
        words = fold(heard.text)
        if kind := self._alarms.get(words):
            return Meaning(heard, "emergency", kind, language=self._languages.get(words, ""), asking=asking)
        if any(word in f" {words} " for word in self._own):
            return Meaning(heard, "emergency", detection.kind_of(heard.text) or "other", asking=asking)
        if (intent := self._ways_out.get(words)) and (heard.field or intent == "back"):
            return Meaning(replace(heard, field=""), intent, asking=asking)
        if heard.field:
            return of_field(by_signs(heard, asking)) if len(words.split()) <= LONGEST_NAME else None
        if asking == "offer" and words in self._consent:
            return Meaning(heard, self._consent[words], asking=asking)
        if heard.is_typed and heard.text in self._topics:
            return Meaning(heard, "topic", asking=asking, topic=self._topics[heard.text])
        if heard.is_typed and (label := self._labels.get(heard.text)):
            intent, _, kind = label.partition(".")
            return Meaning(heard, intent, TAPPED if intent == "human" else kind, asking=asking)
        return None
