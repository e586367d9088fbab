"""The Cartesian controller, which is asked where the arm should go and never told to go there.

Its own motions would bypass the gate, and it reports them done even when the target was out of reach.
"""

from contextlib import closing

from deploy.robots.icub.bridge.network import Lost, Rpc
from deploy.robots.icub.messages import Answer, Ask

PROTOCOL = "2.0"
_ARM_ONLY = [0, 0, 0, 1, 1, 1, 1, 1, 1, 1]


def answer(ask: Ask, local: str, robot: str) -> Answer:
    """Connects afresh each time, so the controller may start, stop and restart while the desk runs."""
    remote = f"{robot}/cartesianController/{ask.arm}"
    try:
        with closing(Rpc(local, f"{remote}/rpc:i")) as rpc:
            _check(rpc, remote)
            reply = rpc.ask("[ask] ([xd] ({:.6f} {:.6f} {:.6f})) ([pose] [xyz])".format(*ask.position))
    except Lost as error:
        return Answer(ask.serial, failure=str(error))
    match reply:
        case ["ack", ["x", pose], ["q", degrees]] if len(degrees) == len(_ARM_ONLY):
            return Answer(ask.serial, tuple(pose[:3]), tuple(degrees[3:]))
    return Answer(ask.serial, failure=f"{remote} gets no answer from its solver")


def _check(rpc: Rpc, remote: str) -> None:
    match rpc.ask("[get] [info]"):
        case ["ack", [["server_version", version], *_]]:
            pass
        case _:
            version = "unknown"
    if str(version) != PROTOCOL:
        raise Lost(f"{remote} speaks protocol version {version}, and Usher {PROTOCOL}; use icub-main 2.11 on the robot")
    if rpc.ask("[get] [ison]") != ["ack", "true"]:
        raise Lost(f"{remote} has no solver; start iKinCartesianSolver")
    if rpc.ask("[get] [dof]") != ["ack", _ARM_ONLY]:
        raise Lost(f"{remote} is set to move other joints than the arm's seven; restart it with its default dof")
