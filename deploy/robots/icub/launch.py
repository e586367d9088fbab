"""Runs a worker under conda's Python, in a network namespace if asked. YARP cannot load into the desk's own Python.

As a `Worker`'s prefix it is called with `NAMESPACE ... FD TARGET`. The namespace comes first, because a process
with threads cannot change its user namespace.
"""

import faulthandler
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

SAME, NEW = "same", "new"
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1
_CLONE_NEWUSER, _CLONE_NEWNET = 0x10000000, 0x40000000


def prefix(folder: Path, namespace: str = SAME) -> list[str]:
    """`namespace` is SAME, NEW, or the id of a process whose namespace to enter."""
    return [str(folder / "bin/python"), "-I", __file__, namespace]


def _make() -> None:
    unshare = getattr(os, "unshare")  # noqa: B009 (only on Linux, from Python 3.12)
    try:
        unshare(_CLONE_NEWNET)
    except PermissionError:
        user, group = os.getuid(), os.getgid()
        unshare(_CLONE_NEWUSER | _CLONE_NEWNET)
        for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
            Path("/proc/self", name).write_text(text)
    with socket.socket() as control:
        fcntl.ioctl(control, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def _enter(pid: str) -> None:
    for kind in ("user", "net"):
        if not os.path.samefile(f"/proc/{pid}/ns/{kind}", f"/proc/self/ns/{kind}"):
            with open(f"/proc/{pid}/ns/{kind}") as namespace:
                getattr(os, "setns")(namespace)  # noqa: B009


def _isolate(namespace: str) -> str:
    """The reason why it could not be done, if any."""
    try:
        if namespace == NEW:
            _make()
        elif namespace != SAME:
            _enter(namespace)
    except (OSError, AttributeError) as error:
        if namespace != NEW:
            return f"The iCub stand-in's network namespace cannot be entered ({error}); start the stand-in again."
        return (
            f"The iCub stand-in needs a network namespace, because yarpserver always multicasts, and none can be made "
            f"here ({error}). Allow unprivileged user namespaces, give the container CAP_SYS_ADMIN, or use --robot sim."
        )
    return ""


def _main(namespace: str, fd: int, target: str) -> int:
    refusal = _isolate(namespace)
    # Last on the path: the desk's packages may stand beside libraries that were built for another Python.
    sys.path.append(str(Path(__file__).parents[3]))
    from deploy.runtime import channel, child, worker

    if refusal:
        desk = channel.Channel(fd)
        desk.receive(5.0)
        desk.send(worker.Refusal(refusal))
        desk.close()
        return 2
    if "YARP_VERBOSE" not in os.environ:
        # YARP narrates every port that it opens. Python's own errors still get through.
        sys.stderr = open(os.dup(2), "w", buffering=1)  # noqa: SIM115
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 1)
            os.dup2(nowhere.fileno(), 2)
    faulthandler.enable()
    os.environ["YARP_DATA_DIRS"] = f"{sys.prefix}/share/yarp:{sys.prefix}/share/iCub"
    return child.main(fd, target)


if __name__ == "__main__":
    os._exit(_main(sys.argv[1], int(sys.argv[-2]), sys.argv[-1]))
