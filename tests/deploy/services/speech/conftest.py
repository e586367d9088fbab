import shutil

import pytest

from perception.speech import recogniser
from perception.speech.settings import PARAKEET


@pytest.fixture(scope="session")
def parakeet():
    """The real recogniser, which is too large for a test to fetch."""
    if recogniser.prepared(PARAKEET).fault() or not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng, and the recogniser that `usher models` prepares")
    return recogniser.load(PARAKEET, ["en"])
