from contextlib import ExitStack, contextmanager

import pytest

from deploy.lab import servers


@contextmanager
def running(kind):
    """Skips the test where the server is not installed."""
    with ExitStack() as stack:
        try:
            server = stack.enter_context(servers.running(kind))
        except servers.NotInstalledError as error:
            pytest.skip(str(error))
        yield server
