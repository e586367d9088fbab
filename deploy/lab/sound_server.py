"""A PulseAudio server of one's own, on a private socket, with a room in place of a sound card."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np

from perception.errors import InputError
from perception.speech.sound import RATE, Sound

MISSING = "there is no sound server: install pulseaudio, pulseaudio-utils and libasound2-plugins."
LOUD = 500
"""A 16-bit sample that only a voice reaches."""


def is_installed() -> bool:
    return all(map(shutil.which, ("pulseaudio", "pactl", "pacat")))


class CapturedSound:
    """Blocks of 10 ms, each with the `time.monotonic` at which it came."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._blocks: list[Sound] = []
        self._loud: list[float] = []
        threading.Thread(target=self._read, args=[stream], daemon=True).start()

    @property
    def sound(self) -> Sound:
        return np.concatenate(self._blocks.copy())

    def loud(self, since: float = 0.0) -> list[float]:
        """The times of the blocks that hold a voice."""
        return [t for t in self._loud.copy() if t >= since]

    def _read(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(ValueError):
            while data := stream.read(2 * RATE // 100):
                self._blocks.append(block := np.frombuffer(data, np.int16))
                if block.max() > LOUD:
                    self._loud.append(time.monotonic())


class SoundServer:
    """The microphone hears the sink `room`. The speaker is the sink `speaker`, and with `echo` it sounds in the room.

    A process that has `environment` finds these and no other devices.
    """

    def __init__(self, *, echo: bool = False) -> None:
        if not is_installed():
            raise InputError(MISSING)
        self._folder, self._echo = Path(tempfile.mkdtemp(prefix="usher-sound-")), echo
        (alsa := self._folder / "alsa.conf").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        (client := self._folder / "client.conf").write_text("autospawn = no\n")
        self.environment = {
            "PULSE_SERVER": f"unix:{self._folder}/socket",
            "PULSE_CLIENTCONFIG": str(client),
            "PULSE_COOKIE": str(self._folder / "cookie"),
            "ALSA_CONFIG_PATH": str(alsa),
        }
        self._client = os.environ | self.environment
        self.start()

    def start(self) -> None:
        modules = [f"null-sink rate={RATE} channels=1 norewinds=1 sink_name={name}" for name in ("speaker", "room")]
        modules += ["loopback source=speaker.monitor sink=room latency_msec=60 adjust_time=0"] * self._echo
        modules += [f"native-protocol-unix auth-anonymous=1 socket={self._folder}/socket"]
        lines = [f"load-module module-{module}" for module in modules]
        lines += ["set-default-sink speaker", "set-default-source room.monitor"]
        (script := self._folder / "server.pa").write_text("\n".join(lines))
        places = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(self._folder))
        places["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={self._folder}/no-bus"
        options = ["--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm", "--realtime=no", "--high-priority=no"]
        command = ["pulseaudio", "-n", "-F", str(script), *options]
        self._server = subprocess.Popen(command, env=os.environ | places, stderr=subprocess.DEVNULL)
        while subprocess.run(["pactl", "info"], env=self._client, capture_output=True, check=False).returncode:
            if self._server.poll() is not None:
                raise InputError("PulseAudio did not start.")
            time.sleep(0.05)

    def stop(self) -> None:
        """To a client, this is every device being unplugged."""
        self._server.terminate()
        self._server.wait()

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self._folder)

    def speak(self, sound: Sound) -> None:
        """Play it into the room, and wait for its end."""
        subprocess.run(_pacat("--playback", "room", 200), input=sound.tobytes(), env=self._client, check=True)

    @contextlib.contextmanager
    def recording(self, sink: str = "speaker") -> Iterator[CapturedSound]:
        command = _pacat("--record", f"{sink}.monitor", 20)
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=self._client) as recorder:
            assert recorder.stdout
            try:
                yield CapturedSound(recorder.stdout)
            finally:
                recorder.terminate()


def _pacat(direction: str, device: str, latency_ms: int) -> list[str]:
    return ["pacat", direction, f"--device={device}", f"--rate={RATE}", "--channels=1", f"--latency-msec={latency_ms}"]
