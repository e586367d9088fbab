"""A scenario as a video: the lobby, what the tree is doing, and captions."""

import textwrap
from pathlib import Path

import cv2
import numpy as np
from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont

from behaviours.perceiving.robot import POSTURE
from deploy.robots.robot import robot_of
from deploy.robots.sim.lobby import Lobby
from deploy.runtime.service import Service, Setup
from deploy.scenarios.playing import Playback
from knowledge.bodies.anatomy import point, turn
from perception.errors import InputError, native_logs_hidden
from perception.percepts.frames import Camera
from trees.engine.moment import Moment
from trees.engine.spec import lineage
from trees.engine.transcript import Line, lines_of

CODECS = {".webm": "VP80", ".mp4": "mp4v"}
TICKS_A_FRAME, FPS = 2, 10
WIDTH, HEIGHT, SIDE, FOOT = 960, 540, 260, 64
MOST_STEPS = 3
SPEECH_LASTS_S = 2.0
"""On the screen, and a fifteenth of a second more for each letter."""
INK, PAPER, QUIET, BLUE, WASH, RED = "#1b2330", "#ffffff", "#7c8797", "#2b5cc4", "#e6edfc", "#c9271c"
_X, _Y, _Z = map(point, turn((0, 0, 1), 1.72) @ turn((0, 1, 0), 0.2))
_ONLOOKER = Camera((1.45, -3.3, 1.65), (_X, _Y, _Z), 62.0)
_FONT = Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")


class Film(Service):
    """It draws inside the tick, so it needs a virtual clock."""

    def __init__(self, path: Path, setup: Setup, playback: Playback) -> None:
        if path.suffix.lower() not in CODECS:
            raise InputError(f"{path}: a video's name ends in {' or '.join(CODECS)}.")
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}.")
        codec = cv2.VideoWriter.fourcc(*CODECS[path.suffix.lower()])
        with native_logs_hidden():
            self._video = cv2.VideoWriter(str(path), codec, FPS, (WIDTH, HEIGHT))
        if not self._video.isOpened():
            raise InputError(f"{path}: cannot write a video there.")
        self._lobby, self._spec, self._playback = Lobby(robot_of(setup.site).body), setup.spec, playback
        self._act = next(place for place, node in enumerate(self._spec) if node.name == "Act")
        self._fonts = {size: ImageFont.truetype(_FONT, size) for size in (12, 15, 17)}
        self._latest: dict[str, Line] = {}

    def follow(self, moment: Moment) -> None:
        self._latest |= {line.kind: line for line in lines_of(moment)}
        if moment.tick % TICKS_A_FRAME:
            return
        joints = moment.after.board.get(POSTURE.name, POSTURE.default).joints
        lobby = self._lobby.render(self._playback.stage, joints, WIDTH - SIDE, HEIGHT - FOOT, _ONLOOKER)
        frame = Image.new("RGB", (WIDTH, HEIGHT), PAPER)
        frame.paste(Image.fromarray(lobby))
        pen = ImageDraw.Draw(frame)
        self._draw_branches(pen, moment.statuses)
        self._draw_words(pen, moment.t)
        self._video.write(cv2.cvtColor(np.asarray(frame), cv2.COLOR_RGB2BGR))

    def close(self) -> None:
        self._video.release()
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
