"""The voices and the speaker, for a robot that speaks through this computer."""

import time
from collections.abc import Iterator
from contextlib import closing

from deploy.robots.robot import robot_of
from deploy.robots.voice.settings import VoiceSettings
from deploy.robots.voice.voices import VOICES, installed_voices
from deploy.runtime.clock import Clock
from deploy.runtime.doctor import Finding
from deploy.site.folder import Site

PATIENCE_S = 60.0


def findings(site: Site) -> Iterator[Finding]:
    robot = robot_of(site)
    # A running desk holds the speaker, and reports it if that is down.
    if "speaker" not in robot.peripherals or site.table(VoiceSettings).speaker is False or site.is_occupied:
        return
    fault = _test_phrase(site)
    if not fault:
        yield Finding("speaker", True, "It played a test phrase. If you heard none, turn the volume up.")
    elif robot.simulated:
        yield Finding("speaker", True, f"The simulator will be silent. {fault}")
        return
    else:
        yield Finding("speaker", False, fault)
    yield from _voices(site)


def _test_phrase(site: Site) -> str:
    """Gives the fault, if there is one."""
    from deploy.robots.voice.client import VoiceClient

    with closing(VoiceClient(site, clock := Clock(), lambda _: None)) as voice:
        voice.say(f"{site.settings.name}. 1, 2, 3.")
        while voice.speaking and clock() < PATIENCE_S:
            time.sleep(0.05)
            voice.poll()
        return "The test phrase did not end. Restart the computer's sound server." if voice.speaking else voice.fault


def _voices(site: Site) -> Iterator[Finding]:
    from deploy.robots.voice.synthesis import Piper, VoiceError, espeak

    models = installed_voices(site)
    for language in site.config.spoken:
        try:
            if model := models.get(language):
                with closing(Piper()) as piper:
                    list(piper.speak("1", model))
                found = f"Piper speaks it, as {model.stem}."
            else:
                espeak("1", language)
                advice = "run `usher models`" if language in VOICES else "name one of Piper's as voice.piper"
                found = f"eSpeak NG speaks it. For a natural voice, {advice}."
        except VoiceError as error:
            yield Finding(f"voice ({language})", False, str(error))
        else:
            yield Finding(f"voice ({language})", True, found)
