"""The entry point of every worker process. YARP's own Python runs it too, so it needs no installed package."""

import atexit
import contextlib
import importlib
import logging
import os
import pkgutil
import signal
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from typing import NoReturn

from deploy.runtime.channel import Channel
from deploy.runtime.worker import FORK_SERVERS, Refusal
from deploy.site.plugins import make_importable
from perception.errors import InputError, missing_libraries_named


def main(fd: int, target: str) -> int:
    try:
        with Connection(os.dup(fd)) as first:
            make_importable(first.recv())
            args = first.recv()
    except (EOFError, OSError):
        return 0  # The desk was ended while it was starting.
    os.set_inheritable(fd, False)
    channel = Channel(fd)
    # A service manager signals the whole group. The desk decides the order in which its workers end.
    signal.signal(signal.SIGTERM, lambda *_: None)
    logging.basicConfig(format="usher: %(message)s")
    try:
        with missing_libraries_named():
            pkgutil.resolve_name(target)(channel, *args)
    except InputError as error:
        channel.send(Refusal(str(error)))
        return 2
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        channel.close()
    return 0


def run(fd: int, target: str) -> NoReturn:
    if sys.platform == "linux":
        # With the same share of the processor, but woken by a message it does not interrupt the tick that sent it.
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
    status = main(fd, target)
    sys.stdout.flush()
    # Native robot libraries abort when the interpreter is torn down around their threads.
    os._exit(status)


def use_one_thread() -> None:
    """For each numerical library that is not yet imported: the processes already fill two cores."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


def share_imports() -> None:
    """Import what every worker needs, and have them forked from here. Call before a site is opened."""
    use_one_thread()
    importlib.import_module("deploy.desk")
    if sys.platform == "linux" and threading.active_count() == 1:
        from deploy.runtime.fork_server import ForkServer

        server = FORK_SERVERS[os.getpid()] = ForkServer(run)
        atexit.register(server.close)


if __name__ == "__main__":
    use_one_thread()
    run(int(sys.argv[1]), sys.argv[2])
