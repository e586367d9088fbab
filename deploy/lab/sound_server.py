"""A PulseAudio server of the test's own, on a private socket, with a room in place of a sound card."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pytest

RATE = 16_000


class SoundServer:
    """The microphone hears the sink `room`. The speaker is the sink `speaker`, and with `echo` it sounds in the room.

    A process uses the server if it has `environment`.
    """

    def __init__(self, *, echo=False):
        if not all(map(shutil.which, ("pulseaudio", "pacat"))):
            pytest.skip("no sound server: install pulseaudio, pulseaudio-utils and libasound2-plugins")
        # A socket's path has to be short.
        self._folder = Path(tempfile.mkdtemp(prefix="usher-sound-"))
        (alsa := self._folder / "alsa.conf").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        (client := self._folder / "client.conf").write_text("autospawn = no\n")
        self.environment = {
            "PULSE_SERVER": f"unix:{self._folder}/socket",
            "PULSE_CLIENTCONFIG": str(client),
            "PULSE_COOKIE": str(self._folder / "cookie"),
            "ALSA_CONFIG_PATH": str(alsa),
        }
        self._echo, self._server = echo, None
        self.start()

    def start(self):
        sink = f"module-null-sink rate={RATE} channels=1 norewinds=1 sink_name="
        lines = [f"load-module {sink}speaker", f"load-module {sink}room"]
        lines += ["set-default-sink speaker", "set-default-source room.monitor"]
        lines += [
            "load-module module-loopback source=speaker.monitor sink=room latency_msec=40 adjust_time=0"
        ] * self._echo
        lines += [f"load-module module-native-protocol-unix auth-anonymous=1 socket={self._folder}/socket"]
        (script := self._folder / "server.pa").write_text("\n".join(lines))
        places = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(self._folder))
        places["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={self._folder}/no-bus"
        command = ["pulseaudio", "-n", "-F", script, "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"]
        command += ["--realtime=no", "--high-priority=no"]
        self._server = subprocess.Popen(command, env=os.environ | places, stderr=subprocess.DEVNULL)
        while subprocess.run(["pactl", "info"], env=self._client, capture_output=True, check=False).returncode:
            assert self._server.poll() is None, "PulseAudio did not start"
            time.sleep(0.05)

    def stop(self):
        """To a client, this is every device being unplugged."""
        self._server.terminate()
        self._server.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)

    def speak(self, sound):
        """Play 16 kHz samples into the room, and wait for their end."""
        subprocess.run(self._pacat("--playback", "room"), input=sound.tobytes(), env=self._client, check=True)

    @contextlib.contextmanager
    def recording(self, sink="speaker"):
        command = self._pacat("--record", f"{sink}.monitor")
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=self._client) as recorder:
            try:
                yield Recording(recorder.stdout)
            finally:
                recorder.terminate()

    @property
    def _client(self):
        return os.environ | self.environment

    @staticmethod
    def _pacat(direction, device):
        return ["pacat", direction, f"--device={device}", f"--rate={RATE}", "--channels=1", "--latency-msec=20"]


class Recording:
    """Blocks of 10 ms, each with the time at which it came."""

    def __init__(self, stream):
        self.blocks = []
        threading.Thread(target=self._read, args=[stream], daemon=True).start()

    def _read(self, stream):
        with contextlib.suppress(ValueError):
            while block := stream.read(2 * RATE // 100):
                self.blocks.append((time.monotonic(), np.frombuffer(block, np.int16)))

    @property
    def sound(self):
        return np.concatenate([block for _, block in self.blocks.copy()])

    def loud(self, since=0.0):
        """The times of the blocks that hold a voice."""
        return [t for t, block in self.blocks.copy() if t >= since and block.max() > 500]
