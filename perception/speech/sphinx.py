"""PocketSphinx, listening for what is expected and refusing what merely resembles it.

A grammar turns any sound into one of its sentences, so two things stand against that. Decoys compete with every name
and sentence. And the sound is also decoded as a free run of phones, with which each word is compared.
"""

import heapq
import itertools
import math
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
from pocketsphinx import Config, Decoder, NGramModel
from scipy.ndimage import uniform_filter1d
from scipy.signal import istft, stft

from perception.errors import InputError
from perception.speech.grammar import (
    ASIDE,
    COURTESY,
    END,
    START,
    STRANGER,
    AlignedWord,
    Decoys,
    ExpectedPhrases,
    Names,
    Recognition,
    arcs,
    judged,
)
from perception.speech.vad import RATE, Sound

LEAST_GAIN = 0.25
MEMORY = 0.9
HISS = 0.035
"""Of the sound's level. The model has never met the pure silence that a noise-cancelling microphone gives."""
_FRAMES = {"nperseg": 512, "noverlap": 352}
ACCENTS = ("en-us", "en-gb")
_PHONES = dict(
    pair.split("=")
    for pair in """a=AE a#=AH aa=AE A:=AA A@=AA+R A~=AA+N 0=AA O=AO O:=AO O2=AO O@=AO+R o@=AO+R O~=AO+N o=OW oU=OW
    OI=OY aI=AY aI@=AY+AH aI3=AY+ER aU=AW aU@=AW+ER E=EH E2=EH e=EH e@=EH+R eI=EY 3=ER 3:=ER @=AH @2=AH @5=AH @-=AH
    @L=AH+L V=AH I=IH I2=IH I#=IH i=IY i:=IY i::=IY i@=IY+AH i@3=IH+R U=UH U@=UH+R u=UW u:=UW n-=AH+N p=P b=B t=T t2=T
    t#=T ?=T d=D k=K x=K g=G f=F v=V T=TH D=DH s=S z=Z S=SH Z=ZH h=HH tS=CH dZ=JH m=M n=N N=NG l=L l#=L r=R r-=R w=W
    j=Y""".split()  # noqa: SIM905
)
_WITHOUT_R = {"3": "AH", "A@": "AA", "O@": "AO", "o@": "AO", "e@": "EH", "i@3": "IH+AH", "U@": "UH", "aI3": "AY+AH"}
_MARKS = re.compile(r"[',%=;!|]")
EVERYDAY_DECOYS, NAME_DECOYS = 300, 120
ODDS = {"": 1.0, "{visitor}": 0.03, "{host}": 0.03, COURTESY: 1e-6, STRANGER: 1e-25, ASIDE: 1e-20}
"""Of each word, by its role. Acoustic scores are so sharp that only tiny odds tell."""
LOOSE_ODDS = 1e-8
"""Of a letter or a digit."""
_FRAME = RATE // 100
_LEAD, _TAIL = 20 * _FRAME, 2 * _FRAME
"""Quiet that only the denoiser needs."""
_LOG_BASE = math.log(1.0001)
_CAREFUL = {"beam": 1e-85, "pbeam": 1e-85, "wbeam": 1e-65, "maxhmmpf": 8000, "ds": 1}
_QUICK = {"beam": 1e-75, "pbeam": 1e-75, "wbeam": 1e-55, "maxhmmpf": 3000, "ds": 2}
CAREFUL_UP_TO_S = 1.8
"""A longer utterance has to be decoded coarsely for the reply to be prompt."""


def denoised(sound: Sound) -> Sound:
    """A square-root Wiener filter with a decision-directed estimate of each frequency's signal-to-noise ratio.

    The noise is measured in the quiet that the gate leaves at both ends.
    """
    hiss = np.random.default_rng(0).normal(0, HISS * sound.std(), len(sound))
    spectra = stft(sound + hiss, **_FRAMES)[2].T
    power = np.abs(spectra) ** 2
    over_noise = power / (uniform_filter1d(np.concatenate([power[2:20], power[-10:-2]]).mean(axis=0), 5) + 1e-3)
    gains, clean = np.empty_like(power), np.ones(power.shape[1])
    for frame, measured in enumerate(over_noise):
        ratio = MEMORY * clean + (1 - MEMORY) * np.maximum(measured - 1, 0)
        gains[frame] = ratio / (1 + ratio)
        clean = gains[frame] ** 2 * measured
    filtered = istft((spectra * np.maximum(np.sqrt(gains), LEAST_GAIN)).T, **_FRAMES)[1]
    return np.asarray(filtered.clip(-32768, 32767), np.int16)


def pronunciations(words: Sequence[str]) -> dict[str, list[str]]:
    """For each word, its phones in each accent. Words hold only ASCII letters, digits and apostrophes."""
    readings = [_read(words, accent) for accent in ACCENTS] if words else []
    return {word: [phones for phones in ways if phones] for word, *ways in zip(words, *readings, strict=True)}


def _read(words: Sequence[str], accent: str) -> list[str]:
    command = ["espeak-ng", "-q", "-x", "--sep=_", "-v", accent]
    try:
        lines = subprocess.run(
            command, input="\n".join(words) + "\n", capture_output=True, text=True, check=True
        ).stdout
    except FileNotFoundError:
        raise InputError("the microphone needs eSpeak NG to pronounce names; install the espeak-ng package.") from None
    table = _PHONES | (_WITHOUT_R if accent == "en-gb" else {})
    symbols = (re.split(r"[_ ]", _MARKS.sub("", line)) for line in lines.splitlines())
    phones = (" ".join(table[symbol] for symbol in word if symbol in table) for word in symbols)
    return [word.replace("+", " ").replace("R R", "R") for word in phones]


class Sphinx:
    def __init__(self, names: Names, expectations: Iterable[ExpectedPhrases]) -> None:
        """Compiles every grammar now, so that no answer waits for that."""
        self.names = names
        graphs = {expected: arcs(expected, names, _decoys()) for expected in expectations}
        words = dict.fromkeys(word for graph in graphs.values() for _, _, word in graph if word)
        tokens = {word: f"#{number}" for number, word in enumerate(words)}
        self._words = {token: word for word, token in tokens.items()}
        self._searches = {expected: str(number) for number, expected in enumerate(graphs)}
        self._careful, self._quick = decoders = [_decoder(search) for search in (_CAREFUL, _QUICK)]
        for (entry, phones), decoder in itertools.product(self._entries(), decoders):
            decoder.add_word(entry, phones, update=False)
        for expected, name in self._searches.items():
            transitions = [
                (start, end, ODDS.get(word.blank, LOOSE_ODDS), tokens[word]) if word else (start, end, 1.0)
                for start, end, word in graphs[expected]
            ]
            for decoder in decoders:
                decoder.add_fsg(name, decoder.create_fsg(name, START, END, transitions))

    def recognise(self, sound: Sound, expected: ExpectedPhrases, host: str = "") -> Recognition:
        """`host` is whom this visitor has already asked for."""
        clean = denoised(sound)[_LEAD:-_TAIL]
        decoder = self._careful if len(clean) <= CAREFUL_UP_TO_S * RATE else self._quick
        phones = list(_decoded(decoder, "phones", clean))
        ends, totals = [0, *(end for _, _, end, _ in phones)], np.cumsum([0, *(score for *_, score in phones)])
        stretches = []
        for token, start, end, score in _decoded(decoder, self._searches[expected], clean):
            free = float(np.diff(np.interp([start, end], ends, totals))[0])
            stretches.append(AlignedWord(self._words.get(token), end - start, _LEAD + end * _FRAME, score - free))
        return judged(stretches, self.names, host)

    def _entries(self) -> Iterator[tuple[str, str]]:
        """Each token with each of its pronunciations, numbered as the dictionary numbers its own."""
        wanted = {word.spoken for word in self._words.values() if word.blank not in (ASIDE, STRANGER)}
        read = pronunciations(sorted(word for word in wanted if not word.endswith(".")))
        for token, word in self._words.items():
            listed = itertools.takewhile(bool, map(self._quick.lookup_word, _numbered(word.spoken)))
            ways = dict.fromkeys([*listed, *read.get(word.spoken, ())]) or ["AH"]
            yield from zip(_numbered(token), ways, strict=False)


def _numbered(word: str) -> Iterator[str]:
    return itertools.chain([word], (f"{word}({number})" for number in itertools.count(2)))


def _decoder(search: Mapping[str, float]) -> Decoder:
    # Scores are relative to each frame's best state, so two searches compare only if both score all states.
    decoder = Decoder(
        lm=None, loglevel="FATAL", compallsen=True, allphone_ci=True, silprob=0.5, bestpath=False, **search
    )
    decoder.add_allphone_file("phones", None)
    return decoder


def _decoded(decoder: Decoder, search: str, sound: Sound) -> Iterator[tuple[str, int, int, float]]:
    """Each word, its first frame, the frame after its last, and its score."""
    decoder.activate_search(search)
    # A new front end has no estimate of noise left from the last sound.
    decoder.reinit_feat()
    decoder.start_utt()
    decoder.process_raw(sound.tobytes(), full_utt=True)
    decoder.end_utt()
    for part in decoder.seg() or ():
        if part.word != "(NULL)":
            yield part.word.partition("(")[0], part.start_frame, part.end_frame + 1, math.log(part.ascore) / _LOG_BASE


@cache
def _decoys() -> Decoys:
    """The commonest words of English, and a sample of the dictionary, which is largely surnames."""
    config = Config(loglevel="FATAL")
    entries = (line.split() for line in Path(config["dict"]).read_text("utf-8").splitlines())
    lengths = {word: len(phones) for word, *phones in entries if word.isalpha() and len(phones) > 1}
    english = NGramModel.readfile(config["lm"])
    everyday = heapq.nlargest(EVERYDAY_DECOYS, lengths, key=lambda word: english.prob([word]))
    names = Random(0).sample([word for word, length in lengths.items() if 3 <= length <= 6], NAME_DECOYS)
    return Decoys(tuple(everyday), tuple(names))
