from contextlib import closing

import av
import cv2
import numpy as np
import pytest

from perception.errors import InputError
from perception.sources.video import Video, VideoWriter

ENDINGS = [".mp4", ".mov", ".mkv", ".avi", ".webm"]


def record(path, shape=(120, 160), frames=20):
    random = np.random.default_rng(0)
    with closing(VideoWriter(path, 25)) as writer:
        for _ in range(frames):
            writer.write((random.integers(0, 50, (*shape, 3)) + np.array([200, 0, 0])).astype(np.uint8))
    return path


@pytest.mark.parametrize("ending", ENDINGS)
def test_frames_come_back_in_rgb_with_their_times(tmp_path, capfd, ending):
    frames = list(Video(record(tmp_path / f"café: 100%d{ending}", (160, 120))))
    assert [frame.t for frame in frames] == pytest.approx(np.arange(20) / 25, abs=1e-3)
    assert frames[0].image.shape == (160, 120, 3)
    assert frames[0].image.mean(axis=(0, 1)) == pytest.approx((225, 25, 25), abs=10)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("share", [0.3, 0.9])
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_cut_off_file_is_refused_quietly(tmp_path, capfd, ending, share):
    content = (path := record(tmp_path / f"a{ending}")).read_bytes()
    path.write_bytes(content[: int(share * len(content))])
    with pytest.raises(InputError, match="cut off"):
        Video(path)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(("codec", "name"), [("libsvtav1", "a.mp4"), ("libsvtav1", "a.webm"), ("libx264", "a.mkv")])
def test_av1_and_h264_are_read(tmp_path, codec, name):
    with av.open(str(tmp_path / name), "w") as container:
        stream = container.add_stream(codec, 25, width=96, height=64)
        for shade in (40, 120, 200):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((64, 96, 3), shade, np.uint8), "rgb24")))
        container.mux(stream.encode())
    frames = list(Video(tmp_path / name))
    assert [frame.image.mean() for frame in frames] == pytest.approx([40, 120, 200], abs=6)
    assert [frame.t for frame in frames] == pytest.approx([0, 0.04, 0.08])


def test_a_phone_held_upright_gives_upright_pictures(tmp_path):
    content = bytearray(record(tmp_path / "a.mp4").read_bytes())
    matrix = content.index(b"tkhd") + 44
    content[matrix : matrix + 20] = np.array([0, 1 << 16, 0, -1 << 16, 0], ">i4").tobytes()
    (tmp_path / "b.mp4").write_bytes(content)
    stored, shown = (next(iter(Video(tmp_path / name))).image for name in ("a.mp4", "b.mp4"))
    assert np.array_equal(shown, cv2.rotate(stored, cv2.ROTATE_90_CLOCKWISE))


def test_a_phones_trailer_is_not_a_cut(tmp_path):
    with (path := record(tmp_path / "a.mp4")).open("ab") as file:
        file.write(b"SEFH and other things that follow the last box")
    assert len(list(Video(path))) == 20


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", None, "no such file"),
        ("a.mp4", b"", "empty"),
        ("a.mp4", b"Not a film.\n" * 500, "not a video"),
        ("a.txt", b"Not a film.\n" * 500, "not a video"),
        ("a.gif", b"GIF89a" + bytes(range(200)), "cut off"),
        ("a.png", cv2.imencode(".png", np.zeros((40, 40), np.uint8))[1].tobytes(), "still picture"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_video_is_refused_with_the_cause(tmp_path, capfd, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        Video(tmp_path / name)
    assert capfd.readouterr().err == ""


def test_a_picture_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="over 4096"):
        Video(record(tmp_path / "a.avi", (16, 4112), frames=2))


def test_damage_in_the_middle_does_not_end_the_video(tmp_path):
    content = bytearray((path := record(tmp_path / "a.mp4", frames=50)).read_bytes())
    start, length = len(content) // 3, len(content) // 10
    content[start : start + length] = bytes(length)
    path.write_bytes(content)
    assert list(Video(path))[-1].t == pytest.approx(49 / 25)
