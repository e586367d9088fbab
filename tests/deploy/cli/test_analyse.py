import json
from contextlib import closing

import cv2
import numpy as np
import pytest
from matplotlib.cbook import get_sample_data

from deploy.robots.sim.puppet import Puppet
from perception.percepts.people import JOINTS
from perception.sources.video import Video, VideoWriter


def portrait(path, size=(320, 376), grey=False):
    """Six frames of a photograph, as tall as the picture allows."""
    photo = cv2.imread(str(get_sample_data("grace_hopper.jpg", asfileobj=False)))[..., [1, 1, 1] if grey else [2, 1, 0]]
    scale = min(size[0] / 512, size[1] / 600)
    with closing(VideoWriter(path, 10)) as writer:
        for _ in range(6):
            writer.write(cv2.warpAffine(np.ascontiguousarray(photo), np.eye(2, 3) * scale, size))
    return path


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_portrait_greyscale_tiny_and_full_hd_videos_all_work(usher, tmp_path):
    kinds = {"portrait": ((360, 640),), "grey": ((320, 376), True), "tiny": ((160, 120),), "hd": ((1920, 1080),)}
    files = [portrait(tmp_path / f"{name}.mp4", *kind) for name, kind in kinds.items()]
    result = usher("analyse", *files, "--json", "--overlay", tmp_path / "seen")
    summary = {"type": "summary", "frames": 6, "seconds": 0.6, "people": 1, "gesture": None, "alarm": False}
    assert (result.returncode, lines(result)) == (0, [summary | {"file": str(file)} for file in files])
    drawn, plain = (list(Video(path)) for path in (tmp_path / "seen" / "portrait.overlay.mp4", files[0]))
    assert len(drawn) == 6
    assert (cv2.absdiff(drawn[-1].image, plain[-1].image) > 80).any(axis=2).sum() > 500


def test_a_gesture_in_a_skeleton_file_is_reported(usher, tmp_path):
    puppet = Puppet(1, (2, 0))
    puppet.perform(1, "wave")
    rows = [[t, 1, *puppet.mannequin(t).joints[:, [1, 2, 0]].flat] for t in np.arange(0, 3, 1 / 30)]
    header = ",".join(["t", "person", *(f"{joint}_{axis}" for joint in JOINTS for axis in "xyz")])
    np.savetxt(tmp_path / "wave.CSV", rows, "%.4g", ",", header=header, comments="")
    gesture, summary = lines(usher("analyse", tmp_path / "wave.CSV", "--json"))
    assert list(gesture) == ["type", "file", "person", "label", "start", "end", "confidence"]
    assert (gesture["label"], summary["gesture"], summary["frames"], summary["alarm"]) == (
        "waving",
        "waving",
        90,
        False,
    )
    np.savetxt(tmp_path / "frames.csv", [[30 * t, *row] for t, *row in rows], "%.4g", ",", header=header, comments="")
    assert "1 frames a second are too few" in usher("analyse", tmp_path / "frames.csv").stderr


def test_a_bad_file_gets_one_message_and_the_rest_are_analysed(usher, tmp_path):
    result = usher("analyse", "missing.mp4", portrait(tmp_path / "a.mp4"), "--json")
    assert result.returncode == 2
    assert result.stderr.splitlines()[0] == "usher: missing.mp4: there is no such file."
    assert [line["people"] for line in lines(result)] == [1]


@pytest.mark.parametrize(
    ("name", "cause"), [("a.mp4", "overwrite"), ("b.txt", ".mp4"), ("no/b.mp4", "cannot be written")]
)
def test_a_bad_overlay_is_refused_and_the_video_is_kept(usher, tmp_path, name, cause):
    content = (video := portrait(tmp_path / "a.mp4")).read_bytes()
    result = usher("analyse", video, "--overlay", tmp_path / name)
    assert (result.returncode, result.stdout, video.read_bytes()) == (2, "", content)
    assert cause in result.stderr


def test_a_sites_regions_and_gesture_model_are_used(usher, tmp_path):
    video, site = portrait(tmp_path / "a.mp4"), tmp_path / "site.toml"
    site.write_text("[vision]\nignore = [{bearing_deg = [-30, 30]}]")
    assert lines(usher("analyse", video, "--site", tmp_path, "--json"))[0]["people"] == 0
    site.write_text('[vision]\ngesture_model = "ours.safetensors"')
    assert f"{tmp_path}/ours.safetensors: there is no such" in usher("analyse", video, "--site", tmp_path).stderr
