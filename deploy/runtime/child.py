"""The entry point of every worker process."""

import logging
import os
import pkgutil
import signal
import sys
import traceback
from multiprocessing.connection import Connection

from deploy.runtime.channel import Channel
from deploy.runtime.worker import Refusal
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


if __name__ == "__main__":
    # One thread for each numerical library: the processes already fill two cores.
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    status = main(int(sys.argv[1]), sys.argv[2])
    sys.stdout.flush()
    # Native robot libraries abort when the interpreter is torn down around their threads.
    os._exit(status)
