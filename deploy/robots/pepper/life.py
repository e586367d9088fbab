"""Taking Pepper over from Autonomous Life, and giving it back as it was."""

from deploy.robots.driver import LinkError
from deploy.robots.pepper.connection import Call, Connection, RefusedError

POSTURE_CHANGE_S = 30.0
FOUND_AS = "Usher/FoundAs"
"""Kept in the robot's own memory, which outlives a crash of the desk and not a restart of the robot."""
LEFT = "Usher/Left"
"""How the robot was last known to be, kept there too."""
AWAKE, ASLEEP, BY_STAFF = "awake", "asleep", "rested by staff"
_RESTLESS = ("BasicAwareness", "BackgroundMovement", "ListeningMovement", "SpeakingMovement")


def recall(connection: Connection, key: str) -> str:
    try:
        return str(connection.call("ALMemory.getData", key))
    except RefusedError:
        return ""


def take_over(connection: Connection, *, again: bool) -> tuple[str, bool]:
    """Returns what `hand_back` needs, and whether the robot is still as a desk left it.

    If Life was running, NAOqi takes the rest pose as it ends. `again` says that this desk had ended it before, so
    staff have pressed the chest button twice: that rests a robot at work, and brings one at rest back to work.
    """
    state = connection.call("ALAutonomousLife.getState")
    if state == "safeguard":
        raise LinkError("Pepper is protecting itself after a push, a fall, a fault or overheating")
    found_as = recall(connection, FOUND_AS)
    undisturbed = state == "disabled" and bool(found_as)
    if state != "disabled":
        found_as = "alive"
    elif not found_as:
        found_as = "awake" if connection.call("ALMotion.robotIsWakeUp") else "asleep"
    connection.call("ALMemory.insertData", FOUND_AS, found_as)
    if state != "disabled":
        connection.call("ALAutonomousLife.setState", "disabled", within_s=POSTURE_CHANGE_S)
        # Returns once the robot is down, which would otherwise be seen later and taken for staff's doing.
        connection.call("ALMotion.rest", within_s=POSTURE_CHANGE_S)
        at_work = again and recall(connection, LEFT) == AWAKE
        connection.call("ALMemory.insertData", LEFT, BY_STAFF if at_work else ASLEEP)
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
    calls = [connection.start("ALMemory.insertData", key, "") for key in (FOUND_AS, LEFT)]
    if found_as == "alive":
        calls.append(connection.start("ALAutonomousLife.setState", "solitary"))
    elif found_as == "asleep":
        calls.append(connection.start("ALMotion.rest"))
    return calls
