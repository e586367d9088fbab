"""Speech and touch: keep the robot's screen and the recogniser in step with the visit."""

from behaviours.commands.robot import Ability
from behaviours.desk import Desk
from behaviours.kiosk.channels import KeepListening, ShowTheKiosk
from behaviours.leaves.stock import Can
from trees.branches import Branches
from trees.composites import when


def kiosk(desk: Desk) -> Branches:
    return Branches(perceive=[KeepListening(desk), when("Tablet", [Can(desk, Ability.SHOW_PAGE), ShowTheKiosk(desk)])])
