"""`usher run --robot screen --camera FILE`, with a real sound server in which the microphone also hears the robot."""

import json
import os
import tarfile
from pathlib import Path

import pytest

from deploy.lab import sound_server
from deploy.lab.spoken_visit import SpokenVisit, portrait, synthesised
from deploy.site.folder import open_site
from deploy.site.template import write_site
from perception.speech.files import read_sound


def human_yes(folder):
    """From the real recordings, where there are any."""
    if (archive := Path(os.environ.get("USHER_DATA", folder), "speech", "voices.tar.xz")).is_file():
        with tarfile.open(archive) as voices:
            member = next(member for member in voices if "/yes_" in member.name)
            (file := folder / "yes.flac").write_bytes(voices.extractfile(member).read())
        return read_sound(file)
    return None


@pytest.mark.skipif(not sound_server.is_installed(), reason=sound_server.MISSING)
def test_a_visitor_checks_in_by_voice_alone_and_is_answered_aloud(usher, tmp_path):
    write_site(tmp_path / "site")
    site = open_site(tmp_path / "site")
    opening, yes = synthesised(site, "Hello, I'm Ana Ruiz, and I'm here to see Tom Bell.", "Yes.")
    recorded = human_yes(tmp_path)
    with SpokenVisit(site, portrait(tmp_path / "visitor.mp4", seconds=150, fps=4)) as visit:
        visit.listen()
        assert visit.texts("heard") == [], "it took its own greeting for the visitor's words"
        visit.say(opening)
        visit.listen()
        assert "Tom Bell" in visit.texts("said")[-1]
        visit.say(yes if recorded is None else recorded)
    assert visit.process.returncode == 0
    assert [line["source"] for line in visit.lines if line["type"] == "heard"] == ["microphone"] * 2
    assert all(line["aloud"] for line in visit.lines if line["type"] == "said")
    assert any("checked in" in text for text in visit.texts("said"))
    logged = json.loads(usher("visits", site.folder, "--json").stdout.splitlines()[0])
    assert (logged["visitor"], logged["host"]) == ("Ana Ruiz", "Tom Bell")
