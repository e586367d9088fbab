"""A visitor who talks to `usher run --robot screen` through a real sound server, and listens to its answers."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import get_data_path
from PIL import Image, ImageOps

from deploy.lab.sound_server import SoundServer
from deploy.robots.voice import synthesis
from deploy.robots.voice.voices import installed_voices
from deploy.site.folder import Site
from perception.errors import InputError
from perception.sources.video import VideoWriter
from perception.speech.sound import RATE, Sound

PATIENCE_S = 90.0
SWAY_PX = 20
QUIET_S = 0.9
"""Longer than a pause between two of the robot's sentences."""


def portrait(path: Path, seconds: int, fps: int) -> Path:
    """A video of someone who stands at the desk, faces it and sways a little."""
    with Image.open(Path(get_data_path(), "sample_data", "grace_hopper.jpg")) as photo:
        picture = np.asarray(ImageOps.pad(photo, (640, 480)))
    with closing(VideoWriter(path, fps)) as writer:
        for t in np.arange(0, seconds, 1 / fps):
            writer.write(np.roll(picture, round(SWAY_PX * np.sin(t)), axis=1))
    return path


def synthesised(site: Site, *lines: str) -> list[Sound]:
    with closing(synthesis.Synthesiser(installed_voices(site))) as synthesiser:
        sounds = [np.concatenate(list(synthesiser.speak(line, "en"))) for line in lines]
    return [synthesis.resampled(sound, synthesis.RATE, RATE) // 2 for sound in sounds]


class SpokenVisit(ExitStack):
    """A context manager for the sound server and the desk. The microphone also hears the robot."""

    def __init__(self, site: Site, video: Path, *, headless: bool = True) -> None:
        super().__init__()
        self.lines: list[dict[str, Any]] = []
        """Those that the command has written."""
        self._since = 0.0
        with ExitStack() as undo:
            undo.push(self)
            self.server = self.enter_context(closing(SoundServer(echo=True)))
            self.speaker, self._room = (self.enter_context(self.server.recording(one)) for one in ("speaker", "room"))
            command = [Path(sys.executable).with_name("usher"), "run", site.folder, "--robot", "screen"]
            self.process = subprocess.Popen(
                [*map(str, command), "--camera", str(video), *["--headless"] * headless, "--json"],
                stdout=subprocess.PIPE,
                env=os.environ | self.server.environment,
            )
            self.enter_context(self.process)
            self.callback(self._end)
            self._reader = threading.Thread(target=self._read, daemon=True)
            self._reader.start()
            undo.pop_all()

    def texts(self, kind: str) -> list[str]:
        """Such as all that was "said" or "heard"."""
        return [line["text"] for line in self.lines.copy() if line["type"] == kind]

    def listen(self) -> None:
        """Until the robot has spoken since the visitor last did, and has finished."""
        self._wait(lambda: time.monotonic() - max(self.speaker.loud(self._since), default=np.inf) > QUIET_S)

    def say(self, sound: Sound) -> float:
        """Gives the seconds from its last word to the first sound of the reply."""
        self._since = time.monotonic()
        self.server.speak(sound)
        self._wait(lambda: bool(self.speaker.loud(self._since)))
        reply = self.speaker.loud(self._since)[0]
        return reply - max((t for t in self._room.loud(self._since) if t < reply), default=reply)

    def _wait(self, holds: Callable[[], bool]) -> None:
        until = time.monotonic() + PATIENCE_S
        while not holds():
            if self.process.poll() is not None or time.monotonic() > until:
                raise InputError(f"the desk did not speak. It heard {self.texts('heard')}.")
            time.sleep(0.05)

    def _read(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            self.lines.append(json.loads(line))

    def _end(self) -> None:
        self.process.terminate()
        self._reader.join(PATIENCE_S)
        self.process.kill()
