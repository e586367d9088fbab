"""The QR codes of invitations and badges: drawing them, and reading them from the camera."""

import math

import cv2
import numpy as np

from perception.percepts.frames import Frame, Image
from perception.percepts.objects import CodeShown

PREFIX = "USHER:"
EVERY_S = 0.4
AGAIN_AFTER_S = 5.0
"""A code that stays in view is reported once."""
WIDEST_PX = 960
_MORE_MARGIN = 2
"""OpenCV leaves two modules around a code, and the standard asks for four."""


def picture_of(code: str, module_px: int = 16) -> Image:
    """The smallest size of QR code, which is what a camera reads from furthest."""
    modules = cv2.QRCodeEncoder.create().encode(PREFIX + code)
    framed = np.pad(modules, _MORE_MARGIN, constant_values=255)
    return np.kron(framed[..., None], np.ones((module_px, module_px, 3))).astype(np.uint8)


class CodeReader:
    """Give it every frame; it looks at a few each second. Any other QR code is passed over."""

    def __init__(self) -> None:
        self._detector = cv2.QRCodeDetectorAruco()
        self._looked_at = self._seen_at = -math.inf
        self._last = ""

    def see(self, frame: Frame) -> list[CodeShown]:
        if frame.t - self._looked_at < EVERY_S:
            return []
        self._looked_at = frame.t
        grey = cv2.cvtColor(frame.image, cv2.COLOR_RGB2GRAY)
        if (scale := WIDEST_PX / max(grey.shape)) < 1:
            grey = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        try:
            text = self._detector.detectAndDecode(grey)[0]
        except (cv2.error, UnicodeDecodeError):
            return []
        code = text.removeprefix(PREFIX)
        if code == text or not code.isdecimal() or len(code) > 20:
            return []
        is_new = code != self._last or frame.t - self._seen_at > AGAIN_AFTER_S
        self._last, self._seen_at = code, frame.t
        return [CodeShown(code)] if is_new else []
