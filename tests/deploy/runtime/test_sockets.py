from ipaddress import ip_address

import pytest

from deploy.runtime.sockets import listener

HERE = ip_address("127.0.0.1")


def test_a_busy_port_gives_way_to_the_next_and_the_last_is_an_error():
    with listener(HERE, [0]) as first:
        busy = first.getsockname()[1]
        with listener(HERE, [busy, 0]) as second:
            assert second.getsockname()[1] != busy
        with pytest.raises(OSError, match="in use"):
            listener(HERE, [busy])
