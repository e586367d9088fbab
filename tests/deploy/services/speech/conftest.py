import shutil

import pytest


@pytest.fixture(autouse=True, scope="session")
def _espeak():
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng")
