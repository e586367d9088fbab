"""The Gazebo models of icub-models, which have other joints and ports than a real iCub."""

import math
from contextlib import closing

from behaviours.commands.robot import LookAt, Reach
from deploy.robots.icub.driver import IcubDriver
from deploy.robots.icub.standin import IcubStandIn
from knowledge.bodies.icub import ICUB
from tests.deploy.robots.icub.bench import carry_out, connect, examine
from tests.deploy.robots.pepper.waiting import picture
from tests.deploy.robots.stacks import require


def test_the_camera_is_found_under_its_other_name():
    require("icub")
    with closing(IcubStandIn((64, 48), "iCubGazeboV2_5_visuomanip")) as standin:
        driver = connect(IcubDriver(standin.settings))
        assert picture(driver).shape == (48, 64, 3) and driver.found.camera == "/icubSim/cam/left/rgbImage:o"
        driver.close(hand_back=False)


def test_a_model_without_eyes_fingers_or_camera_does_what_it_can_and_the_doctor_says_what_it_has():
    require("icub")
    with closing(IcubStandIn((64, 48), "iCubGazeboV2_7")) as standin:
        high = (0.6, 0.1, 1.8)
        outcomes, joints = carry_out(standin, LookAt(high), Reach("right", (0.3, -0.2, 1.0), hand_open=False))
        assert all(outcome.ok for outcome in outcomes), outcomes
        assert joints["neck_pitch"] > math.radians(19) and not {"eyes_tilt", "r_hand"} & set(joints)
        assert math.dist(ICUB.palm("right", joints), (0.3, -0.2, 1.0)) < 0.04
        found = {finding.subject: finding for finding in examine(standin.settings)}
        assert "head 3, torso 3, left_arm 7, right_arm 7" in found["iCub's joints"].text
        assert "has none" in found["iCub's camera"].text and all(finding.ok for finding in found.values())
