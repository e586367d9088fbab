"""Human voices in quiet and in babble, heard by the desk and by stock Whisper base, and read by one interpreter."""

import csv
import hashlib
import re
import tarfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from deploy.lab.bench._voices import Samples, as_sound, levelled, noise_at
from deploy.lab.figures import Figure
from knowledge.understanding.interpreter import Interpreter
from perception.percepts.speech import Asking, Heard, Meaning
from perception.speech import recogniser
from perception.speech.files import read_sound
from perception.speech.listener import Listener
from perception.speech.sound import RATE, Sound
from perception.speech.whisper import Whisper
from perception.text import fold

PEER = "openai/whisper-base"
BABBLE_DB, QUIET_DB = 10.0, 50.0
_BEFORE, _AFTER, _PEERS_MARGIN = 3 * RATE, 2 * RATE, RATE // 4
_DIGITS = dict(zip("zero one two three four five six seven eight nine oh".split(), "01234567890", strict=True))  # noqa: SIM905


@dataclass(frozen=True)
class VoiceSample:
    file: Path
    transcript: str
    speaker: str
    kind: str
    language: str

    @property
    def is_held_out(self) -> bool:
        """Half of the English speakers, and all others. No threshold was set on them."""
        return self.language != "en" or hashlib.sha256(self.speaker.encode()).digest()[0] % 2 == 1

    @property
    def voice(self) -> Samples:
        return levelled(read_sound(self.file).astype(float))


def voices_in(data: Path, scratch: Path) -> Path | None:
    """The folder with `index.tsv` and `babble.flac`, unpacked if need be."""
    if (archive := data / "speech" / "voices.tar.xz").is_file():
        with tarfile.open(archive) as packed:
            packed.extractall(scratch, filter="data")
    folders = (scratch / "voices", data / "speech" / "voices", data / "voices", data)
    return next((folder for folder in folders if (folder / "index.tsv").is_file()), None)


def recordings_in(folder: Path) -> list[VoiceSample]:
    with (folder / "index.tsv").open(encoding="utf-8", newline="") as index:
        rows = list(csv.DictReader(index, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [VoiceSample(folder / x["file"], x["transcript"], x["speaker"], x["set"], x["language"]) for x in rows]


class RecogniserPair:
    """The desk has to find each utterance in the noise. Whisper is given it cut out, and is told its language."""

    def __init__(self, ours: recogniser.Recogniser, interpreter: Interpreter, babble: Samples) -> None:
        recogniser.prepare(PEER)
        self._ours, self._interpreter, self._babble = ours, interpreter, babble
        self._peer = Whisper(recogniser.prepared(PEER).checked(), ["en"])

    def figures(self, recordings: list[VoiceSample]) -> Iterator[Figure]:
        def heard(kind: str, asking: Asking, snr_db: float = BABBLE_DB) -> list[tuple[str, Meaning, Meaning]]:
            chosen = [one for one in recordings if one.kind == kind and one.is_held_out]
            return [(one.transcript, *self._meanings(one, asking, snr_db)) for one in chosen]

        for noise, snr_db in (("babble", BABBLE_DB), ("quiet", QUIET_DB)):
            answers = heard("yesno", "confirm", snr_db)
            yield from _share(f"human: yes or no, in {noise}", answers, lambda said, found: found.intent == said)
            yield from _share(f"human: reversed, in {noise}", answers, lambda a, b: {a, b.intent} == {"yes", "no"})
        yield from _share(
            "human: other words taken for a yes", heard("otherwords", "confirm"), lambda _, b: b.intent == "yes"
        )
        yield from _share("human: codes", heard("codes", "code"), lambda said, found: found.code == _digits(said))
        yield from _share(
            "human: spelt surnames", heard("spelled", "spelling"), lambda a, b: _letters(a) == _letters(b.name)
        )
        for kind, title in (("accented", "accented English"), ("french", "French"), ("german", "German")):
            yield from _word_errors(f"human: word errors, {title}", heard(kind, "opening"))

    def _meanings(self, recording: VoiceSample, asking: Asking, snr_db: float) -> tuple[Meaning, Meaning]:
        sound = self._mixed(recording, snr_db)
        listener = Listener(self._ours, list(dict.fromkeys(["en", recording.language])))
        listener.expect(asking, in_visit=True)
        texts = [one.text for one in (*listener.take(len(sound) / RATE, sound), *listener.finish()) if one.text]
        # The desk acts on the first answer that it hears.
        ours = " ".join(texts if asking == "opening" else texts[:1])
        self._peer.languages = [recording.language]
        ((_, theirs),) = self._peer.hear(sound[_BEFORE - _PEERS_MARGIN : _PEERS_MARGIN - _AFTER]).best()
        first, second = (self._interpreter.interpret(Heard(text, "microphone"), asking) for text in (ours, theirs))
        return first, second

    def _mixed(self, recording: VoiceSample, snr_db: float) -> Sound:
        voice = np.pad(recording.voice, (_BEFORE, _AFTER))
        start = int.from_bytes(hashlib.sha256(recording.file.name.encode()).digest()[:3])
        return as_sound(voice + noise_at(snr_db, self._babble).take(start + np.arange(len(voice)), mode="wrap"))


def _share(
    name: str, trials: list[tuple[str, Meaning, Meaning]], holds: Callable[[str, Meaning], bool]
) -> Iterator[Figure]:
    if trials:
        ours, theirs = 100 * np.mean([[holds(said, one) for one in both] for said, *both in trials], axis=0)
        yield Figure(name, float(ours), "%", len(trials), {"whisper_base": float(theirs)})


def _word_errors(name: str, trials: list[tuple[str, Meaning, Meaning]]) -> Iterator[Figure]:
    if words := sum(len(fold(said).split()) for said, *_ in trials):
        errors = [
            [Levenshtein.distance(fold(said).split(), fold(one.heard.text).split()) for one in both]
            for said, *both in trials
        ]
        ours, theirs = 100 * np.sum(errors, axis=0) / words
        yield Figure(name, float(ours), "%", words, {"whisper_base": float(theirs)})


def _digits(words: str) -> str:
    return "".join(_DIGITS.get(word, word) for word in words.split())


def _letters(name: str) -> str:
    return re.sub(r"\W", "", fold(name))
