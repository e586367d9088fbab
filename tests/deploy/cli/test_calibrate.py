import re
import tomllib
from dataclasses import replace

import cv2
import numpy as np
import pytest

from deploy.services.vision.calibration import save
from deploy.site.folder import open_site
from knowledge.bodies.aiming import look_at
from knowledge.bodies.anatomy import turn
from knowledge.bodies.icub import ICUB
from perception.errors import InputError
from perception.objects.calibration import SHEET_M, Calibration, sheet
from perception.percepts.frames import Camera, Frame

DESK = Calibration(near=0.25, far=0.8, width=1.2, height=0.72)
OPTIONS = ("--near", 0.25, "--far", 0.8, "--width", 1.2, "--height", 0.72)
TRUE = Camera((0.3, 0.05, 1.2), tuple(map(tuple, turn((0, 0, 1), -0.1) @ turn((0, 1, 0), 0.9))))


def photograph(camera=TRUE):
    page, half = cv2.resize(sheet(), None, fx=0.3, fy=0.3, interpolation=cv2.INTER_AREA), SHEET_M[0] / 2
    near = DESK.far - SHEET_M[1]
    lobby = np.array([(x, y, DESK.height) for x in (DESK.far, near) for y in (half, -half)])
    corners = [(column, row) for row in (0, page.shape[0]) for column in (0, page.shape[1])]
    warp = cv2.getPerspectiveTransform(np.float32(corners) - 0.5, np.float32(camera.project(lobby, (480, 640))) - 0.5)
    return cv2.warpPerspective(page, warp, (640, 480), borderValue=(150, 150, 150))


def misplacement_px(camera):
    places = np.array([(x, y, DESK.height) for x in (0.5, 0.75) for y in (-0.15, 0.15)])
    return np.abs(camera.project(places, (480, 640)) - TRUE.project(places, (480, 640))).max()


def test_the_sheet_shows_where_the_camera_is_whatever_it_claims():
    claimed = Camera((0.27, 0.0, 1.22), tuple(map(tuple, turn((0, 1, 0), 0.8))))
    assert misplacement_px(DESK.fitted(Frame(0, photograph(), claimed)).corrected(claimed)) < 3
    with pytest.raises(InputError, match="not in plain view"):
        DESK.fitted(Frame(0, np.zeros((480, 640, 3), np.uint8), claimed))


def test_a_robots_camera_is_calibrated_at_320_by_240_and_wrong_measurements_are_refused():
    claimed = ICUB.camera(look_at(ICUB, (0.7, 0, DESK.height), {}))
    true = replace(claimed, rotation=tuple(map(tuple, claimed.rotation @ turn((0, 1, 0), 0.05))))
    frame = Frame(0, cv2.resize(photograph(true), (320, 240), interpolation=cv2.INTER_AREA), claimed)
    assert np.allclose(DESK.fitted(frame, mounted=True).corrected(claimed).rotation, true.rotation, atol=0.005)
    with pytest.raises(InputError, match="not where those measurements"):
        DESK.model_copy(update={"far": 0.95}).fitted(frame, mounted=True)


def test_calibrating_saves_one_table_and_keeps_the_rest(usher, tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "desk.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (640, 480))
    for _ in range(3):
        video.write(photograph())
    video.release()
    text = '# Ours.\n[robot.calibration]\nnear = 1\nfar = 2\nwidth = 1\nheight = 1\n\n[running]\ncamera = "desk.avi"\n'
    (tmp_path / "site.toml").write_text(text)
    assert usher("calibrate", tmp_path).returncode == 0
    assert (tmp_path / "calibration-sheet.pdf").read_bytes().startswith(b"%PDF")
    in_centimetres = usher("calibrate", tmp_path, *OPTIONS[:-1], 72)
    assert (in_centimetres.returncode, (tmp_path / "site.toml").read_text()) == (2, text)
    assert "--height" in in_centimetres.stderr
    done = usher("calibrate", tmp_path, *OPTIONS)
    assert done.returncode == 0, done.stderr
    settings = open_site(tmp_path).settings
    assert (settings.robot.desk.near, settings.running.camera) == (0.25, "desk.avi")
    assert misplacement_px(settings.robot.calibration.corrected(settings.vision.camera)) < 3
    assert (tmp_path / "site.toml").read_text().startswith("# Ours.")


MEASURED = ("near = 1 # By tape.", "far = 2", "webcam = 3", "width = 1", "height = 1")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "lines",
    [
        ["# Nothing yet."],
        ["[robot]", 'kind = "sim"', "# About running.", "[running]", 'camera = "robot"'],
        ['robot.kind = "sim"', 'timezone = "UTC" # Ours.'],
        ['robot = { kind = "sim" } # Ours.', 'timezone = "UTC"'],
        ["[robot]", "calibration = { near = 1, far = 2, width = 1, height = 1, webcam = 3 } # Ours."],
        ["[robot]", *(f"calibration.{line}" for line in MEASURED), 'kind = "sim"'],
        [*(f"robot.calibration.{line}" for line in MEASURED), 'timezone = "UTC"', 'robot.kind = "sim"'],
        ["[robot]", 'kind = "sim"', "[running]", '[ robot . "calibration" ]', "# In May.", "", *MEASURED, "# End."],
    ],
)
def test_a_calibration_is_saved_into_any_layout_with_its_comments(tmp_path, lines, ending):
    (path := tmp_path / "site.toml").write_bytes((before := ending.join(lines) + ending).encode())
    expected = tomllib.loads(before)
    for desk in (DESK, DESK.model_copy(update={"webcam": 1, "shift": (0.1, 0.0, -2e-7)}), DESK):
        save(open_site(tmp_path), desk)
        after = path.read_bytes().decode()
        expected.setdefault("robot", {})["calibration"] = desk.model_dump(mode="json", exclude_none=True)
        assert tomllib.loads(after) == expected
        assert all(comment in after for comment in re.findall("#.*", before))
        assert after.count("\n") == after.count(ending)
