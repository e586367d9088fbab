"""Saving a scenario as a video. The command's own process does it, so it outlasts the page and the desk on stage."""

import atexit
import signal
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

USHER = sys.executable, "-P", "-c", "from deploy.cli import main; main()"


@dataclass(frozen=True)
class SaveVideo:
    """From the console. With `forget`, its video is no longer wanted."""

    scenario: Path
    forget: bool = False


@dataclass(frozen=True)
class Video:
    """Until it has a file or a fault, it is being made."""

    scenario: Path
    file: Path | None = None
    fault: str = ""


@dataclass(frozen=True)
class Videos:
    """To the console."""

    videos: tuple[Video, ...] = ()


class Studio:
    """It films one scenario at a time, in the order asked."""

    def __init__(self) -> None:
        self._videos: dict[Path, Video] = {}
        self._filming: tuple[Path, subprocess.Popen[bytes]] | None = None
        self._folder = TemporaryDirectory(prefix="usher-")

    def take(self, order: SaveVideo) -> None:
        if order.forget:
            self._videos.pop(order.scenario, None)
            if self._filming and self._filming[0] == order.scenario:
                self._filming[1].send_signal(signal.SIGTERM)
                self._filming = Path(), self._filming[1]
        elif order.scenario not in self._videos or self._videos[order.scenario].fault:
            self._videos[order.scenario] = Video(order.scenario)

    def progress(self) -> Videos:
        errors = Path(self._folder.name, "errors")
        if self._filming and self._filming[1].poll() is not None:
            (scenario, process), self._filming = self._filming, None
            if scenario in self._videos and process.returncode in (0, 1) and self._file(scenario).exists():
                self._videos[scenario] = Video(scenario, self._file(scenario))
            elif scenario in self._videos:
                last_words = errors.read_text(errors="replace").strip().rpartition("\n")[2]
                self._videos[scenario] = Video(scenario, fault=last_words or "It was interrupted.")
        waiting = (one.scenario for one in self._videos.values() if not (one.file or one.fault))
        if not self._filming and (due := next(waiting, None)):
            self._file(due).unlink(missing_ok=True)
            with errors.open("wb") as log:
                command = [*USHER, "demo", str(due), "--headless", "--video", str(self._file(due))]
                self._filming = (
                    due,
                    subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=log),
                )
        return Videos(tuple(self._videos.values()))

    def close(self) -> None:
        if self._filming:
            self._filming[1].terminate()
            self._filming[1].wait()
        self._folder.cleanup()

    def _file(self, scenario: Path) -> Path:
        return Path(self._folder.name, f"{scenario.stem}.webm")


@cache
def studio() -> Studio:
    """The one of this process."""
    atexit.register((one := Studio()).close)
    return one
