import re

import numpy as np
import pytest

from perception import limits
from perception.errors import InputError
from perception.sources import mocap
from tests.performances import as_csv, perform

FRAMES = perform("wave", fps=2, seconds=2)
CLEAN = as_csv(FRAMES)
HEADER, *ROWS = CLEAN.splitlines()


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "a.CSV").write_text(text, encoding)
        return list(mocap.read(tmp_path / "a.CSV"))

    return read


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace(",", ";").replace(".", ","), "utf-8-sig"),
        (CLEAN.replace(",", "\t").upper(), "utf-16"),
        ("Lobby, Monday\n\n" + CLEAN.replace("\n", "\r\n,,\r\n"), "utf-8"),
        ("\n".join([HEADER, *ROWS[::-1], ROWS[0]]), "utf-8"),
    ],
    ids=["clean", "continental", "excel text", "title and gaps", "out of order"],
)
def test_joints_come_back_in_the_lobby_frame_however_the_file_was_saved(read, text, encoding):
    frames = read(text, encoding)
    assert [t for t, _ in frames] == [0, 0.5, 1, 1.5]
    for (_, (person,)), (_, (truth,)) in zip(frames, FRAMES, strict=True):
        assert (person.id, person.flat) == (1, False)
        assert person.joints == pytest.approx(truth.joints, abs=1e-4)


def test_an_empty_cell_is_a_joint_not_seen_and_no_z_is_a_flat_recording(read):
    cells = ROWS[0].split(",")
    cells[4::3] = [""] * 13
    cells[2] = ""
    ((_, (person,)),) = read(f"{HEADER}\n{','.join(cells)}")
    assert person.flat
    assert np.isnan(person.joints[0]).all()
    assert (person.joints[1:, 0] == 0).all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("a,b", "no column"),
        (HEADER, "no rows"),
        (re.sub(r"(?m)^(\d)\.(\d{3})\d", r"\1\2", CLEAN), "must be in seconds"),
        (CLEAN.replace("_y", "_Z").replace("_z", "_y"), "y must point up"),
        (CLEAN.replace("left_knee_y", "lk"), "no column for the left_knee_y"),
        (CLEAN.replace("0.5000,1", "soon,1"), 'row 3: t is "soon"'),
        (CLEAN.replace("0.5000,1", "inf,1"), 'row 3: t is "inf"'),
        (CLEAN.replace("0.5000,1", ",1"), "row 3: it needs both"),
        (CLEAN.replace("0.5000,1", "0,1"), "rows 2 and 3 put one person in two poses"),
        (re.sub(r"\.(\d{3})\d", r"\1", CLEAN), "must be in metres"),
        ("\n".join([HEADER, *(ROWS[0].replace(",1,", f",{n},") for n in range(51))]), "limit of 50 people"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(limits.MOTION.size + 1)
    with pytest.raises(InputError, match="limit of 50 MB"):
        mocap.read(tmp_path / "a.csv")
