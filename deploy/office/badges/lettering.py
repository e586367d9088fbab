"""Fitting text of any script into a box, in whichever of the computer's fonts have its letters."""

import re
import subprocess
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

from anyascii import anyascii
from PIL import ImageDraw, ImageFont

from perception.errors import InputError

LONGEST = 120
"""Characters."""
LINE_HEIGHT, BASELINE = 1.2, 0.93
"""Of the type's size."""
SMALLEST_PX = 25
"""Six points, at 300 dots an inch."""
_MEASURED_AT = 100
_JOINERS = "\u200c\u200d"


@dataclass(frozen=True, eq=False)
class _Face:
    file: str
    index: int
    letters: tuple[range, ...]

    def has(self, text: str) -> bool:
        return all(letter in _JOINERS or any(ord(letter) in some for some in self.letters) for letter in text)

    def at(self, size: float) -> ImageFont.FreeTypeFont:
        return _font(self.file, self.index, max(1, int(size)))


_font = lru_cache(32)(lambda file, index, size: ImageFont.truetype(file, size, index))


@cache
def _faces(bold: bool) -> list[_Face]:
    """The usual sans-serif first, and then each font that adds letters."""
    command = ["fc-match", "-s", "-f", r"%{outline} %{color}\t%{index}\t%{charset}\t%{file}\n"]
    try:
        listed = subprocess.check_output([*command, "sans-serif" + ":bold" * bold], text=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        listed = ""
    rows = [line.split("\t", 3) for line in listed.splitlines() if line.startswith("True False\t")]
    if not rows:
        raise InputError("this computer has no fonts; install fontconfig and fonts-noto-core")
    return [_Face(file, int(index), tuple(map(_span, charset.split()))) for _, index, charset, file in rows]


def _span(written: str) -> range:
    ends = written.split("-")
    return range(int(ends[0], 16), int(ends[-1], 16) + 1)


def can_write(text: str) -> bool:
    return all(_face_for(letter, bold=True) for letter in text)


def _face_for(text: str, bold: bool) -> _Face | None:
    return next((face for face in _faces(bold) if face.has(text)), None)


def _legible(text: str) -> str:
    """On one line and without control characters. A word that no font has is written in Latin letters."""
    letters = (x for x in " ".join(unicodedata.normalize("NFC", text).split()) if x.isprintable() or x in _JOINERS)
    words = "".join(letters)[:LONGEST].split()
    return " ".join(word if can_write(word) else _in_latin(word) for word in words)


def _in_latin(word: str) -> str:
    """Chinese comes out as WangWei, and Devanagari with no capitals."""
    latin = re.sub("(?<=[a-z])(?=[A-Z])", " ", anyascii(word))
    return latin[:1].upper() + latin[1:]


def _runs(line: str, bold: bool) -> list[tuple[_Face, str]]:
    """From left to right. Within a run, the font's shaper joins the letters and orders them."""
    if face := _face_for(line, bold):
        return [(face, line)]
    faces: list[_Face] = []
    for word in line.split(" "):
        whole = _face_for(word, bold)
        faces += [whole or _face_for(letter, bold) or _faces(bold)[0] for letter in word]
        faces.append(faces[-1] if faces and faces[-1].has(" ") else _faces(bold)[0])
    pieces = groupby(zip(faces, line, strict=False), key=lambda pair: pair[0])
    runs = [(face, "".join(letter for _, letter in piece)) for face, piece in pieces]
    direction = next((kind for kind in map(unicodedata.bidirectional, line) if kind in ("L", "R", "AL")), "L")
    return runs if direction == "L" else runs[::-1]


def width_of(line: str, bold: bool = False) -> float:
    """In multiples of the type's size."""
    runs = _runs(_legible(line), bold)
    return sum(face.at(_MEASURED_AT).getlength(text) for face, text in runs) / _MEASURED_AT


def _in_two(text: str, bold: bool) -> list[str]:
    breaks = [at + 1 for at, letter in enumerate(text[:-1]) if letter in " -"]
    halves = ([text[:at].strip(), text[at:].strip()] for at in breaks)
    return min(halves, key=lambda lines: max(width_of(line, bold) for line in lines), default=[text])


def write(
    draw: ImageDraw.ImageDraw,
    text: str,
    box: tuple[float, float, float, float],
    largest: float,
    *,
    bold: bool = False,
    ink: int = 0,
    centred: bool = False,
) -> None:
    """As large as fits the box (left, top, width, height), on one line or two. What is too long even small is cut."""
    (left, top, width, height), text = box, _legible(text)

    def size_for(lines: list[str]) -> float:
        widest = max(0.1, *(width_of(line, bold) for line in lines))
        return min(largest, width / widest, height / (LINE_HEIGHT * len(lines)))

    lines = max([text], _in_two(text, bold), key=lambda lines: size_for(lines) * 0.85 ** len(lines))
    size = max(size_for(lines), min(largest, height / LINE_HEIGHT / len(lines), SMALLEST_PX))
    top += (height - LINE_HEIGHT * size * len(lines)) / 2
    for number, line in enumerate(lines):
        while len(line) > 1 and width_of(line, bold) * size > width + 1:
            line = line[:-2].rstrip() + "…"
        x = left + centred * (width - width_of(line, bold) * size) / 2
        for face, run in _runs(line, bold):
            draw.text((x, top + size * (LINE_HEIGHT * number + BASELINE)), run, ink, face.at(size), anchor="ls")
            x += face.at(size).getlength(run)
