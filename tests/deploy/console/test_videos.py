"""A video is made by the command's own process, whatever becomes of the page or the desk that asked for it."""

import sys
import time
from pathlib import Path

from deploy.console import videos
from deploy.console.videos import SaveVideo, Studio

FILMING = "import sys; 'bad' in sys.argv[2] and sys.exit('usher: no room'); open(sys.argv[-1], 'w').write(sys.argv[2])"


def test_videos_are_made_in_turn_and_each_ends_with_its_file_or_its_fault(monkeypatch):
    monkeypatch.setattr(videos, "USHER", (sys.executable, "-c", FILMING))
    studio = Studio()
    for name in ("unwanted.toml", "bad.toml", "good.toml"):
        studio.take(SaveVideo(Path(name)))
    studio.progress()
    studio.take(SaveVideo(Path("unwanted.toml"), forget=True))
    while not all(one.file or one.fault for one in studio.progress().videos):
        time.sleep(0.02)
    bad, good = studio.progress().videos
    assert (bad.fault, good.file.read_text()) == ("usher: no room", "good.toml")
    studio.close()
    assert not good.file.exists()
