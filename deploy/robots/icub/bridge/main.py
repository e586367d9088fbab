"""The bridge's entry point, which makes sure of its `yarp` before anything uses it."""

import os
import sys
import threading
import time

from deploy.robots.icub.messages import BridgeState, Picture, Wiring
from deploy.runtime.channel import Channel
from deploy.runtime.shared_latest import SharedLatest
from perception.errors import InputError

GRACE_S = 4.0
"""How long the bridge has for handing the robot back, once the desk has let go of it or died."""


def serve(channel: Channel, wiring: Wiring, states: SharedLatest[BridgeState], pictures: SharedLatest[Picture]) -> None:
    threading.Thread(target=end_with, args=(channel,), daemon=True).start()
    check_module()
    from deploy.robots.icub.bridge.robot import run

    run(channel, wiring, states, pictures)


def end_with(channel: Channel) -> None:
    # The main thread may be in a YARP call that never returns.
    channel.closed.wait()
    time.sleep(GRACE_S)
    os._exit(1)


def check_module() -> None:
    mend = "Run `make setup-icub`, and leave robot.icub.yarp_folder out."
    try:
        import yarp
    except ImportError as error:
        raise InputError(f"YARP's bindings do not load in {sys.prefix} ({error}). {mend}") from error
    if not hasattr(yarp, "Network"):
        raise InputError(
            f"The `yarp` module in {sys.prefix} is not YARP: it has no Network. The PyPI package of that name is an "
            f"unrelated library. {mend}"
        )
    if not hasattr(getattr(yarp, "IControlLimits", None), "getLimits"):
        raise InputError(f"The `yarp` module in {sys.prefix} is not YARP 3, which Usher needs. {mend}")
