import time
from contextlib import closing
from datetime import datetime

import cv2
import numpy as np

from deploy.desk import RunningDesk
from deploy.office import invitations, registrations
from deploy.office.registrations import Booking, Guest
from deploy.office.sources import expected
from knowledge.receiving.directory import code_of
from perception.sources.video import VideoWriter


def test_an_invitation_held_to_the_camera_of_a_running_desk_is_read_back(site_with):
    """With every process. The code is shown again and again, since any of them may be slow to start."""
    site = site_with()
    now = datetime.now(site.zone)
    registrations.register(site, Booking((Guest("Kate Brown"),), "Tom Bell", now), now)
    (code,) = (code_of(one) for one in expected(site, now.date(), now.date()) if one.booking)
    picture = cv2.imdecode(np.frombuffer(invitations.picture(code), np.uint8), cv2.IMREAD_COLOR)
    with closing(VideoWriter(video := site.folder / "lobby.mp4", 1)) as writer:
        for second in range(200):
            held = cv2.getRotationMatrix2D((0, 0), second % 10 * 3 - 6, 0.3) + np.array([[0, 0, 70], [0, 0, 50]])
            frame = cv2.warpAffine(cv2.blur(picture, (3, 3)), held, (320, 240), borderValue=(90, 80, 70))
            writer.write(frame if second % 10 < 4 else np.full_like(frame, 80))
    said = ""
    with RunningDesk(site, camera=video) as desk:
        while "Kate Brown, to see Tom Bell" not in said:
            assert not desk.vision.finished, said
            time.sleep(0.05)
            said += " ".join(desk.loop.step(desk.setup.clock()).said)
