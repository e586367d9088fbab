import cv2
import numpy as np
import pytest

from deploy.robots.icub import conversions
from deploy.robots.icub.messages import Picture
from deploy.robots.icub.settings import Lens
from deploy.robots.sim.lobby import Lobby
from deploy.robots.sim.puppet import Puppet
from deploy.robots.sim.stage import Stage
from tests.deploy.robots.icub.bench import SIZE
from tests.deploy.robots.pepper.waiting import picture, until, wake


def test_the_camera_shows_what_the_encoders_point_it_at_and_pictures_stay_as_they_came(standin, driver):
    """Sharing YARP's buffer gives crashes, black frames and stale arrays."""
    lobby, stage = Lobby("icub"), Stage((Puppet(1, position=(1.5, 0.0)).mannequin(0.0),))

    def matching(reading):
        image, expected = picture(driver), lobby.render(stage, reading.joints, *SIZE)
        return np.abs(image.astype(int) - expected).mean() < 0.1 and [image]

    standin.stage(stage)
    [first] = until(matching, driver)
    kept = first.copy()
    wake(driver)
    driver.move({"neck_yaw": 0.3})
    until(lambda reading: reading.joints["neck_yaw"] > 0.2999, driver)
    [second] = until(matching, driver)
    assert np.array_equal(first, kept) and np.abs(first.astype(int) - second).mean() > 2
    assert second.flags.c_contiguous and second.flags.writeable


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("direction", [(0.0, 0.0), (0.55, 0.35), (-0.5, -0.3)])
def test_a_spot_seen_through_a_real_lens_lands_where_a_pinhole_would_put_it(direction, scale):
    lens = Lens(fx=220, fy=220, cx=172, cy=107, k1=-0.42, k2=0.16)
    squared = np.dot(direction, direction)
    seen = scale * (220 * (1 + lens.k1 * squared + lens.k2 * squared**2) * np.array(direction) + (172, 107))
    raw = cv2.circle(np.zeros((240 * scale, 320 * scale, 3), np.uint8), seen.round().astype(int), 3, (255, 0, 0), -1)
    rows, columns = conversions.develop(Picture(320 * scale, 240 * scale, raw.tobytes()), lens)[..., 0].nonzero()
    expected = scale * (conversions.PINHOLE.fx * np.array(direction) + (160, 120))
    assert (columns.mean(), rows.mean()) == pytest.approx(expected, abs=1.5)
