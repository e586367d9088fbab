"""Speech and touch: keep the language, the robot's screen and the recogniser in step with the visit."""

from behaviours.commands.robot import Ability
from behaviours.desk import Desk
from behaviours.kiosk.channels import KeepListening, ShowTheKiosk
from behaviours.languages.choosing import FollowTheLanguage
from behaviours.leaves.stock import can
from trees.branches import Branches, vital
from trees.composites import Always, when
from trees.screens import other_screens


def kiosk(desk: Desk) -> Branches:
    tablet = when("Tablet", [can(desk, Ability.SHOW_PAGE), ShowTheKiosk(desk)])
    return Branches(
        perceive=[vital(FollowTheLanguage(desk)), Always("Kiosk", [KeepListening(desk), tablet])],
        monitor=[other_screens(desk)],
    )
