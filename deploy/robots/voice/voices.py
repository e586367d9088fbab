"""Which Piper voice speaks each language, and fetching those that Usher has chosen."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from deploy.robots.voice.settings import VoiceSettings
from deploy.site.folder import Site
from perception.models import ModelError, Prepared, Published

REPOSITORY, REVISION = "rhasspy/piper-voices", "787e2bde51f316fdd6727dbe37b765f37c766413"
"""Older revisions of the German and French voices derive from recordings that are licensed for research alone."""


@dataclass(frozen=True)
class PublishedVoice:
    name: str
    model_sha256: str | None = None
    config_sha256: str | None = None

    @property
    def stored(self) -> Prepared:
        return Prepared(f"the voice {self.name}", f"{self.name}-{REVISION[:8]}")

    @property
    def model(self) -> Path:
        return self.stored.path / f"{self.name}.onnx"

    def fetch(self, source: Path | None) -> None:
        locale, speaker, quality = self.name.split("-")
        model = f"{locale.partition('_')[0]}/{locale}/{speaker}/{quality}/{self.model.name}"
        published = Published(REPOSITORY, REVISION, {f"{model}.json": self.config_sha256, model: self.model_sha256})

        def write(folder: Path) -> None:
            for name, file in published.files(source).items():
                shutil.copyfile(file, folder / Path(name).name)

        self.stored.ensure(write, thorough=True)


VOICES = {
    "en": PublishedVoice(
        "en_US-ljspeech-medium",
        "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
        "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860",
    ),
    "de": PublishedVoice("de_DE-thorsten-medium"),
    "fr": PublishedVoice("fr_FR-siwis-medium"),
}


def installed_voices(site: Site) -> dict[str, Path]:
    """The model for each of the site's languages that has one. eSpeak NG speaks the rest."""
    own = {language: site.folder / model for language, model in site.table(VoiceSettings).piper.items()}
    fetched = {language: voice.model for language, voice in _wanted(site).items() if not voice.stored.fault()}
    return fetched | {language: model for language, model in own.items() if language in site.config.spoken}


def fetch_voices(site: Site, source: Path | None) -> Iterator[str]:
    """Yields why a voice could not be had, which is no reason to do without the other models."""
    for voice in _wanted(site).values():
        try:
            voice.fetch(source)
        except ModelError as error:
            yield f"{error} Until then, eSpeak NG speaks in place of {voice.name}."


def _wanted(site: Site) -> dict[str, PublishedVoice]:
    own = site.table(VoiceSettings).piper
    return {language: VOICES[language] for language in site.config.spoken if language in VOICES.keys() - own.keys()}
