import shutil
import sys
from contextlib import closing

import numpy as np
import pytest

from deploy.robots.voice.synthesis import RATE, Piper, Synthesiser, VoiceError, espeak
from deploy.robots.voice.voices import VOICES, fetch_voices, installed_voices
from deploy.site.folder import open_site

pytestmark = pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")


def site_with(folder, settings):
    (folder / "site.toml").write_text(settings)
    return open_site(folder)


@pytest.fixture(scope="module")
def piper():
    if VOICES["en"].stored.fault():
        pytest.skip("the English voice is not installed: run `usher models`")
    with closing(Piper()) as started:
        yield lambda text, speed=1.0: list(started.speak(text, VOICES["en"].model, speed)), started


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("[[h@'loU]]", "((h@'loU))"),
        ("Ana \x01400S Ruiz", "Ana 400S Ruiz"),
        ("Ana\nRuiz\x00 is here", "Ana Ruiz is here"),
    ],
)
def test_espeak_takes_nothing_in_a_name_for_a_command(text, same_as):
    assert np.array_equal(espeak(text, "en"), espeak(same_as, "en"))


def test_options_and_markup_are_read_out(tmp_path):
    assert len(espeak(f"-w {tmp_path}/x.wav", "en")) > RATE
    assert not list(tmp_path.iterdir())
    assert len(espeak('<break time="30s"/>', "en")) < 6 * RATE


def test_each_language_has_its_own_sound_and_an_unknown_one_is_named():
    assert len({espeak("21", language).tobytes() for language in ("en", "de", "fr")}) == 3
    with pytest.raises(VoiceError, match='cannot speak "zz"'):
        espeak("21", "zz")


def test_piper_gives_a_first_clause_soon_in_a_process_of_its_own(piper):
    speak, _ = piper
    pieces = speak("Good morning to you, and welcome to the house. Please sit.")
    assert len(pieces) == 3
    assert all(0.4 * RATE < len(piece) < 3 * RATE and piece.max() > 10_000 for piece in pieces)
    assert speak("…") == []
    assert "piper" not in sys.modules


def test_piper_reads_out_what_it_would_take_for_phonemes(piper):
    speak, _ = piper
    # As phonemes, which it lacks, digits would be dropped.
    assert sum(map(len, speak("[[987654]]"))) > 2 * RATE


def test_an_abandoned_or_killed_utterance_leaves_nothing_in_the_next(piper):
    speak, started = piper
    pieces = started.speak("One. This is a much longer sentence than the first.", VOICES["en"].model)
    next(pieces)
    assert [len(piece) < 1.5 * RATE for piece in speak("Yes.")] == [True]
    started.process.kill()
    started.process.wait()
    assert len(speak("Yes.")) == 1


def test_a_stock_sentence_is_made_once_and_a_name_is_never_kept(piper):
    """Piper never says anything quite alike twice."""
    with closing(Synthesiser({"en": VOICES["en"].model}, ["Thank you. {name} is here."])) as synthesiser:
        first, second = (list(synthesiser.speak("Thank you. Ana is here.", "en")) for _ in range(2))
    assert [np.array_equal(*pair) for pair in zip(first, second, strict=True)] == [True, True, False]


def test_espeak_stands_in_for_a_broken_voice_and_says_so_once(tmp_path, caplog):
    with closing(Synthesiser({"en": tmp_path / "mine.onnx"})) as synthesiser:
        for _ in range(2):
            assert np.array_equal(*synthesiser.speak("Hello", "en"), espeak("Hello", "en"))
    assert [("mine.onnx" in record.message) for record in caplog.records] == [True]


def test_a_voice_that_cannot_be_had_holds_up_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv("USHER_MODELS", str(tmp_path / "models"))
    site = site_with(tmp_path, 'languages = ["en", "de", "fr"]\nvoice.piper = { fr = "mine.onnx" }')
    (copy := tmp_path / "copy/de/de_DE/thorsten/medium").mkdir(parents=True)
    for name in ("de_DE-thorsten-medium.onnx", "de_DE-thorsten-medium.onnx.json"):
        (copy / name).write_text(name)
    (trouble,) = fetch_voices(site, tmp_path / "copy")
    assert "eSpeak NG speaks in place of en_US-ljspeech-medium" in trouble
    assert installed_voices(site) == {"de": VOICES["de"].model, "fr": tmp_path / "mine.onnx"}
    VOICES["de"].model.write_text("damaged")
    assert installed_voices(site).keys() == {"fr"}
