"""Taking Pepper over from Autonomous Life, and giving it back as it was."""

from deploy.robots.driver import LinkError
from deploy.robots.pepper.connection import Call, Connection, RefusedError

POSTURE_CHANGE_S = 30.0
FOUND_AS = "Usher/FoundAs"
"""Kept in the robot's own memory, which outlives a crash of the desk and not a restart of the robot."""
_RESTLESS = ("BasicAwareness", "BackgroundMovement", "ListeningMovement", "SpeakingMovement")


def _found_as(connection: Connection) -> str:
    try:
        return str(connection.call("ALMemory.getData", FOUND_AS))
    except RefusedError:
        return ""


def take_over(connection: Connection) -> tuple[str, bool]:
    """Returns what `hand_back` needs, and whether the robot is still as a desk left it.

    If Life was running, NAOqi takes the rest pose as it ends.
    """
    state = connection.call("ALAutonomousLife.getState")
    if state == "safeguard":
        raise LinkError("Pepper is protecting itself after a push, a fall, a fault or overheating")
    found_as = _found_as(connection)
    undisturbed = state == "disabled" and bool(found_as)
    if state != "disabled":
        found_as = "alive"
    elif not found_as:
        found_as = "awake" if connection.call("ALMotion.robotIsWakeUp") else "asleep"
    connection.call("ALMemory.insertData", FOUND_AS, found_as)
    if state != "disabled":
        connection.call("ALAutonomousLife.setState", "disabled", within_s=POSTURE_CHANGE_S)
    for call in keep_still(connection):
        call.result()
    return found_as, undisturbed


def keep_still(connection: Connection) -> list[Call]:
    """Switch off all that moves an idle Pepper by itself. Its collision reflexes are left alone."""
    return [
        *(connection.start("ALAutonomousLife.setAutonomousAbilityEnabled", name, False) for name in _RESTLESS),
        connection.start("ALMotion.setBreathEnabled", "Body", False),
        connection.start("ALMotion.setIdlePostureEnabled", "Body", False),
    ]


def hand_back(connection: Connection, found_as: str) -> list[Call]:
    """The robot finishes the change of posture by itself."""
    calls = [connection.start("ALMemory.insertData", FOUND_AS, "")]
    if found_as == "alive":
        calls.append(connection.start("ALAutonomousLife.setState", "solitary"))
    elif found_as == "asleep":
        calls.append(connection.start("ALMotion.rest"))
    return calls
