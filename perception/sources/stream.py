"""A network camera's RTSP stream. FFmpeg's errors quote its address, so they are never passed on."""

from contextlib import suppress
from functools import partial

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from perception.errors import InputError
from perception.percepts.frames import Image, Pictures
from perception.sources.addresses import StreamAddress

TIMEOUT_S = 5.0
"""A camera that sends nothing for this long has hung."""
WIDEST_PX = 1280
_OPTIONS = {
    "rtsp_flags": "prefer_tcp",
    "allowed_media_types": "video",
    "analyzeduration": "500000",
    "timeout": str(int(TIMEOUT_S * 1e6)),
}


def stream_pictures(address: StreamAddress) -> Pictures:
    to_rgb = VideoReformatter()
    try:
        with av.open(address.url, format="rtsp", container_options=_OPTIONS, timeout=TIMEOUT_S) as container:
            if not container.streams.video:
                raise InputError(f"camera {address} sends no video; check the stream's path in its address.")
            stream = container.streams.video[0]
            for packet in container.demux(stream):
                pictures = []
                with suppress(av.InvalidDataError):
                    pictures = stream.decode(packet)
                yield partial(_rgb, to_rgb, pictures[-1]) if pictures else None
    except (av.FFmpegError, UnicodeError) as error:
        raise InputError(f"camera {address} {_fault(error)}.") from None


def _rgb(to_rgb: VideoReformatter, picture: av.VideoFrame) -> Image:
    scale = min(1.0, WIDEST_PX / max(picture.width, picture.height))
    size = round(picture.width * scale), round(picture.height * scale)
    return np.ascontiguousarray(to_rgb.reformat(picture, *size, "rgb24", threads=1).to_ndarray(), np.uint8)


def _fault(error: Exception) -> str:
    match error:
        case av.HTTPUnauthorizedError() | av.HTTPForbiddenError():
            return "refuses the user name or password in its address"
        case av.HTTPNotFoundError():
            return "has no such stream; check the path in its address"
        case av.ExitError() | TimeoutError():
            return "does not answer; check that it is on, and its network"
        case OSError():
            return "cannot be reached; check its address, that it is on, and its network"
    return "sends no RTSP video that can be read; check its address and its port"
