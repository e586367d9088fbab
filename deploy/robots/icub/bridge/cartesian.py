"""The Cartesian controller, which is asked where the arm should go and never told to go there.

Its own motions would bypass the gate, and it reports them done even when the target was out of reach.
"""

import math
from contextlib import closing

from deploy.robots.icub.bridge.network import Lost, Rpc
from deploy.robots.icub.messages import Answer, Ask

PROTOCOL = "2.0"
_ARM_ONLY = [0, 0, 0, 1, 1, 1, 1, 1, 1, 1]
_STARTS = ("", "([q] (-30 30 0 60 0 0 0))", "([q] (-60 45 20 45 0 0 0))")
"""Where the solver begins: at the arm's posture first. From some postures it stops short of an easy target."""
_SOLVED_M = 0.005


def answer(ask: Ask, local: str, robot: str) -> Answer:
    """Connects afresh each time, so the controller may start, stop and restart while the desk runs."""
    remote = f"{robot}/cartesianController/{ask.arm}"
    try:
        with closing(Rpc(local, f"{remote}/rpc:i")) as rpc:
            _check(rpc, remote)
            answers = []
            for start in _STARTS:
                answers.append(_solve(rpc, remote, ask, start))
                if math.dist(answers[-1].position, ask.position) < _SOLVED_M:
                    break
    except Lost as error:
        return Answer(ask.serial, failure=str(error))
    return min(answers, key=lambda one: math.dist(one.position, ask.position))


def _solve(rpc: Rpc, remote: str, ask: Ask, start: str) -> Answer:
    x, y, z = ask.position
    match rpc.ask(f"[ask] ([xd] ({x:.6f} {y:.6f} {z:.6f})) ([pose] [xyz]) {start}"):
        case ["ack", ["x", pose], ["q", degrees]] if len(degrees) == len(_ARM_ONLY):
            return Answer(ask.serial, tuple(pose[:3]), tuple(degrees[3:]))
    raise Lost(f"{remote} gets no answer from its solver")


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
