import cv2
import numpy as np

from perception.codes import CodeReader, picture_of
from perception.percepts.frames import Camera, Frame
from perception.percepts.objects import CodeShown


def held_up(picture, t):
    """About 110 pixels wide, tilted, dim, blurred and noisy."""
    size = len(picture)
    corners = np.float32([[0, 0], [size, 0], [size, size], [0, size]])
    tilt = cv2.getPerspectiveTransform(corners, np.float32([[300, 200], [425, 215], [412, 335], [290, 325]]))
    image = cv2.warpPerspective(cv2.blur(picture, (3, 3)), tilt, (640, 480), borderValue=(90, 90, 90))
    image = 0.6 * cv2.GaussianBlur(image, (3, 3), 0.7) + np.random.default_rng(0).normal(40, 4, image.shape)
    return Frame(t, image.astype(np.uint8), Camera())


def test_a_code_is_reported_once_each_time_it_is_held_up():
    reader, picture = CodeReader(), picture_of("01234567")
    seen = [reader.see(held_up(picture, t)) for t in (0.0, 0.1, 1.0, 9.0)]
    assert seen == [[CodeShown("01234567")], [], [], [CodeShown("01234567")]]


def test_other_qr_codes_are_passed_over():
    assert CodeReader().see(held_up(picture_of("a menu"), 0.0)) == []
