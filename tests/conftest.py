import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
# No test finds this computer's speaker or microphone. One that needs them starts a `SoundServer`.
os.environ.update(ALSA_CONFIG_PATH=str(Path(__file__).with_name("no_sound.conf")), PULSE_SERVER=f"unix:{os.devnull}")
# A command that runs in this process must leave no fork server for later tests. It starts none beside another
# thread, but Python does not count xdist's.
threading.Thread(target=threading.Event().wait, daemon=True).start()


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings, which is not part of the project."""
    folder = os.environ.get("USHER_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("USHER_DATA does not name the folder of real recordings")
    return Path(folder)


@pytest.fixture(scope="session")
def usher():
    """Run the real command."""

    def run(*args, **options):
        command = [Path(sys.executable).with_name("usher"), *map(str, args)]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run
