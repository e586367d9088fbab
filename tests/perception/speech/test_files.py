import wave

import av
import numpy as np
import pytest

from perception.errors import InputError
from perception.speech.files import read_sound
from perception.speech.sound import RATE

FORMATS = [
    ("a.wav", "pcm_s24le", 96_000),
    ("a.wav", "pcm_u8", 8_000),
    ("a.wav", "pcm_f32le", 11_025),
    ("a.flac", "flac", 44_100),
    ("a.mp3", "libmp3lame", 22_050),
    ("a.m4a", "aac", 48_000),
    ("a.ogg", "libopus", 48_000),
]


def tone(path, codec, rate):
    """Three seconds of 440 Hz, in the right channel alone."""
    samples = np.outer([0, 0.5], np.sin(2 * np.pi * 440 * np.arange(3 * rate) / rate)).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(samples, "fltp", "stereo")
    frame.rate = rate
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, rate)
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return path


@pytest.mark.parametrize(("name", "codec", "rate"), FORMATS)
def test_every_format_and_rate_gives_the_same_sound(tmp_path, name, codec, rate):
    sound = read_sound(tone(tmp_path / name, codec, rate))
    assert len(sound) / RATE == pytest.approx(3, abs=0.1)
    assert np.abs(np.fft.rfft(sound[RATE : 2 * RATE])).argmax() == 440


@pytest.mark.parametrize("kept", [0.001, 0.6, 0.9])
@pytest.mark.parametrize(("name", "codec", "rate"), FORMATS[2:])
def test_a_file_that_is_cut_off_says_so(tmp_path, name, codec, rate, kept):
    content = tone(path := tmp_path / name, codec, rate).read_bytes()
    path.write_bytes(content[: round(kept * len(content))])
    with pytest.raises(InputError, match=f"{name}: .*cut off"):
        read_sound(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"Good morning\n", "is not a WAV"), (b"ffconcat version 1.0\nfile a.flac\n", "is not a WAV")],
)
def test_what_is_no_sound_file_says_so(tmp_path, content, cause):
    tone(tmp_path / "a.flac", "flac", RATE)
    (path := tmp_path / "b.wav").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_sound(path)


def test_a_header_alone_holds_no_sound(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "w") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
    with pytest.raises(InputError, match="no sound"):
        read_sound(tmp_path / "a.wav")
