"""A site's recogniser, and `usher hear` on sound files."""

import json
import subprocess
import sys
import wave

import numpy as np
import pytest

from deploy.lab.bench._voices import as_sound, spoken
from deploy.services.speech.hearing import FileHearing, model_of
from deploy.site.folder import open_site
from perception.errors import InputError
from perception.speech import recogniser, vad
from perception.speech.sound import RATE


def site_with(folder, speech):
    (folder / "site.toml").write_text(f"[speech]\n{speech}")
    return open_site(folder)


def wav(path, samples):
    with wave.open(str(path), "w") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(as_sound(samples).tobytes())
    return path


def test_a_code_with_a_pause_in_it_is_one_answer_and_bad_files_do_not_stop_it(parakeet, usher, tmp_path):
    halves = spoken("four seven one two"), np.zeros(round(1.4 * RATE)), spoken("nine three five six")
    files = wav(tmp_path / "mute.wav", np.zeros(RATE)), wav(tmp_path / "code.wav", np.concatenate(halves))
    done = usher("hear", "--json", "--asking", "code", *files, tmp_path / "gone.mp3")
    assert [json.loads(line)["code"] for line in done.stdout.splitlines()] == ["47129356"]
    assert done.returncode == 2
    assert "mute.wav: the file is silent." in done.stderr and "gone.mp3: there is no such file." in done.stderr


def test_a_site_may_name_a_whisper(parakeet, tmp_path):
    site = site_with(tmp_path, 'model = "openai/whisper-tiny"')
    (heard,) = FileHearing(site).hear(wav(tmp_path / "a.wav", spoken("Good morning, I have a delivery.")), "opening")
    assert "delivery" in heard.text


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (None, "config.json is missing"),
        ('{"model_type": "bert"}', "choose a Parakeet TDT or a Whisper"),
        ("{", "damaged"),
    ],
)
def test_a_folder_that_holds_no_recogniser_says_why(tmp_path, monkeypatch, config, cause):
    monkeypatch.setenv("USHER_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(vad, "fetch", lambda *_: None)
    (tmp_path / "mine").mkdir()
    if config:
        (tmp_path / "mine" / "config.json").write_text(config)
    with pytest.raises(InputError, match=cause):
        recogniser.prepare(model_of(site_with(tmp_path, 'model = "mine"')))


def test_a_copy_of_the_voice_detector_has_to_be_the_published_one(tmp_path):
    (tmp_path / "silero_vad-6.3-py3-none-any.whl").write_text("something else")
    with pytest.raises(InputError, match="is not the published file"):
        vad.fetch(tmp_path, tmp_path)


@pytest.mark.parametrize(("code", "spoken_"), [("de", ("de",)), ("en", ("en",)), ("nl", ("en",))])
def test_a_site_that_named_a_whisper_and_its_language_still_opens(tmp_path, code, spoken_):
    site = site_with(tmp_path, f'microphone = true\nwhisper = "openai/whisper-tiny"\nlanguage = "{code}"')
    assert site.config.spoken == spoken_


def test_onnx_runtime_is_told_to_report_to_nobody_before_it_is_imported():
    program = """
import os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "0"
def watch(event, args):
    if event == "import" and args[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"], flush=True)
        os._exit(0)
sys.addaudithook(watch)
from perception.speech import listener, parakeet, sessions
sessions.session("any")
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1\n"
