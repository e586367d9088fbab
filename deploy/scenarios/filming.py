"""A scenario as a video: the lobby, what the tree is doing, captions and the robot's voice."""

import textwrap
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from behaviours.perceiving.robot import POSTURE
from deploy.robots.robot import robot_of
from deploy.robots.sim.lobby import Lobby
from deploy.robots.voice.synthesis import RATE
from deploy.runtime.service import Service, Setup
from deploy.scenarios.playing import Playback
from deploy.scenarios.soundtrack import Soundtrack
from knowledge.bodies.anatomy import point, turn
from perception.errors import InputError
from perception.percepts.frames import Camera
from perception.speech.sound import Sound
from trees.engine.moment import Moment
from trees.engine.spec import lineage
from trees.engine.transcript import Line, lines_of

CODECS = {".webm": ("libvpx", "libopus"), ".mp4": ("libx264", "aac")}
PICTURE_BIT_RATE, SOUND_RATE = 1_200_000, 24_000
TICKS_A_FRAME, FPS = 2, 10
WIDTH, HEIGHT, SIDE, FOOT = 960, 540, 260, 64
FINER = 2
"""The lobby is drawn this much larger and shrunk, which smooths its edges."""
MOST_STEPS = 3
SPEECH_LASTS_S = 2.0
"""On the screen, and a fifteenth of a second more for each letter."""
INK, PAPER, QUIET, BLUE, WASH, RED = "#1b2330", "#ffffff", "#7c8797", "#2b5cc4", "#e6edfc", "#c9271c"
_X, _Y, _Z = map(point, turn((0, 0, 1), 1.85) @ turn((0, 1, 0), 0.17))
_ONLOOKER = Camera((1.7, -2.9, 1.55), (_X, _Y, _Z), 62.0)
_FONT = Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


class _VideoFile:
    def __init__(self, path: Path) -> None:
        for_picture, for_sound = CODECS[path.suffix.lower()]
        try:
            # A full path, since FFmpeg takes what stands before a colon for a protocol.
            self._file = av.open(str(path.absolute()), "w")
            self._picture = cast(av.VideoStream, self._file.add_stream(for_picture, FPS))
            self._picture.width, self._picture.height, self._picture.bit_rate = WIDTH, HEIGHT, PICTURE_BIT_RATE
            self._sound = cast(av.AudioStream, self._file.add_stream(for_sound, SOUND_RATE, layout="mono"))
            self._file.start_encoding()
        except OSError as error:
            raise InputError(f"{path}: cannot write a video there ({error.strerror}).") from error
        self._samples = 0

    def write(self, picture: Image.Image, sound: Sound) -> None:
        block = av.AudioFrame.from_ndarray(sound[None], "s16", "mono")
        block.sample_rate, block.pts, block.time_base = RATE, self._samples, Fraction(1, RATE)
        self._samples += len(sound)
        self._file.mux([*self._picture.encode(av.VideoFrame.from_image(picture)), *self._sound.encode(block)])

    def close(self) -> None:
        self._file.mux([*self._picture.encode(), *self._sound.encode()])
        self._file.close()


class Film(Service):
    """It draws inside the tick, so it needs a virtual clock."""

    def __init__(self, path: Path, setup: Setup, playback: Playback) -> None:
        if path.suffix.lower() not in CODECS:
            raise InputError(f"{path}: a video's name ends in {' or '.join(CODECS)}.")
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}.")
        self._video, self._soundtrack = _VideoFile(path), Soundtrack(setup.site)
        self._lobby, self._spec, self._playback = Lobby(robot_of(setup.site).body), setup.spec, playback
        self._act = next(place for place, node in enumerate(self._spec) if node.name == "Act")
        self._fonts = {size: ImageFont.truetype(_FONT, size) for size in (12, 15, 17)}
        self._latest: dict[str, Line] = {}

    def follow(self, moment: Moment) -> None:
        self._latest |= {line.kind: line for line in lines_of(moment)}
        self._soundtrack.follow(moment)
        if moment.tick % TICKS_A_FRAME:
            return
        joints = moment.after.board.get(POSTURE.name, POSTURE.default).joints
        width, height = FINER * (WIDTH - SIDE), FINER * (HEIGHT - FOOT)
        lobby = self._lobby.render(self._playback.stage, joints, width, height, _ONLOOKER)
        frame = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
        frame.paste(Image.fromarray(lobby).reduce(FINER))
        pen = ImageDraw.Draw(frame)
        self._draw_branches(pen, moment.statuses)
        self._draw_words(pen, moment.t)
        self._video.write(frame, self._soundtrack.take(1 / FPS))

    def close(self) -> None:
        self._video.close()
        self._soundtrack.close()
        self._lobby.close()

    def _draw_branches(self, pen: ImageDraw.ImageDraw, statuses: str) -> None:
        """Act's branches by priority, and the last steps of the way down the running one."""
        spec, left = self._spec, WIDTH - SIDE + 14
        branches = [place for place, node in enumerate(spec) if node.parent == self._act]
        running = [place for place, letter in enumerate(statuses) if letter == "R" and place not in branches]
        steps = [place for place in running if self._act in lineage(spec, spec[place].parent)][-MOST_STEPS:]
        pitch = min(28, (HEIGHT - FOOT - 44) // (len(branches) + MOST_STEPS))
        pen.text((left, 14), "WHAT THE TREE IS DOING", QUIET, self._fonts[12])
        for row, place in enumerate(sorted(branches + steps)):
            x, y, lit = left + 14 * (place in steps), 38 + row * pitch, statuses[place] == "R"
            if lit:
                pen.rounded_rectangle((x, y, WIDTH - 12, y + pitch - 3), 5, WASH, BLUE)
            label = textwrap.shorten(f"{'▸' if lit else '·'} {spec[place].name}", 26, placeholder="…")
            pen.text((x + 8, y + pitch / 2 - 1), label, INK if lit else QUIET, self._fonts[15], "lm")

    def _draw_words(self, pen: ImageDraw.ImageDraw, t: float) -> None:
        pen.rectangle((0, HEIGHT - FOOT, WIDTH, HEIGHT), INK)
        if caption := self._latest.get("caption"):
            text = textwrap.fill(caption.text, 98, max_lines=2)
            pen.text((WIDTH / 2, HEIGHT - FOOT / 2), text, PAPER, self._fonts[17], "mm", align="center")
        for kind, y, anchor in (("said", 26, "ma"), ("heard", HEIGHT - FOOT - 24, "md"), ("alert", 130, "ma")):
            if (line := self._latest.get(kind)) and t - line.t < SPEECH_LASTS_S + len(line.text) / 15:
                who = {"said": "Robot", "heard": "Visitor", "alert": "To staff"}[line.kind]
                text, place = textwrap.fill(f"{who}: {line.title or line.text}", 66), ((WIDTH - SIDE) / 2, y)
                left, top, right, bottom = pen.textbbox(place, text, self._fonts[17], anchor, align="center")
                ground, ink = {"said": (BLUE, PAPER), "heard": (PAPER, INK), "alert": (RED, PAPER)}[line.kind]
                pen.rounded_rectangle((left - 14, top - 10, right + 14, bottom + 10), 12, ground)
                pen.text(place, text, ink, self._fonts[17], anchor, align="center")
