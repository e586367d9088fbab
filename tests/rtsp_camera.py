"""A network camera on 127.0.0.1: H.264 over RTSP (RFC 2326 and RFC 6184), with a password. It can drop or hang."""

import base64
import itertools
import re
import socketserver
import struct
import threading
from contextlib import suppress

import av

FPS = 15
DESCRIPTION = "v=0\r\ns=-\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"
_FRAGMENT = 1400


def _encoded(images):
    """The NAL units of each picture."""
    codec = av.CodecContext.create("libx264", "w")
    codec.height, codec.width = images[0].shape[:2]
    codec.pix_fmt, codec.framerate, codec.gop_size = "yuv420p", FPS, 5
    codec.options = {"tune": "zerolatency", "preset": "ultrafast"}
    packets = [packet for image in images for packet in codec.encode(av.VideoFrame.from_ndarray(image, "rgb24"))]
    return [re.split(b"\0?\0\0\1", bytes(packet))[1:] for packet in packets]


def _payloads(unit):
    if len(unit) <= _FRAGMENT:
        return [unit]
    parts = [unit[start : start + _FRAGMENT] for start in range(1, len(unit), _FRAGMENT)]
    flags = [0x80, *[0] * (len(parts) - 2), 0x40] if len(parts) > 1 else [0xC0]
    return [bytes([unit[0] & 0xE0 | 28, flag | unit[0] & 0x1F]) + part for flag, part in zip(flags, parts, strict=True)]


class _Session(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            while request := "".join(itertools.takewhile(str.strip, map(bytes.decode, self.rfile))):
                if self._answer(request):
                    self._play()
                    break

    def _answer(self, request):
        """True once it is to play."""
        status, headers, body = "200 OK", "Session: 1\r\n", ""
        if base64.b64encode(f"desk:{self.server.password}".encode()).decode() not in request:
            status, headers = "401 Unauthorized", 'WWW-Authenticate: Basic realm="camera"\r\n'
        elif "/live" not in request.split()[1]:
            status = "404 Not Found"
        elif request.startswith("DESCRIBE"):
            headers, body = f"Content-Type: application/sdp\r\nContent-Length: {len(DESCRIPTION)}\r\n", DESCRIPTION
        elif request.startswith("SETUP"):
            headers += "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n"
        number = re.search(r"CSeq: (\d+)", request)[1]
        self.wfile.write(f"RTSP/1.0 {status}\r\nCSeq: {number}\r\n{headers}\r\n{body}".encode())
        return request.startswith("PLAY") and status == "200 OK"

    def _play(self):
        camera, numbers = self.server, itertools.count()
        dropped, hung = camera.dropped, camera.hung = threading.Event(), threading.Event()
        for count, units in enumerate(itertools.cycle(camera.pictures)):
            if dropped.wait(1 / FPS) or camera.closed.is_set():
                return
            payloads = [] if hung.is_set() else [payload for unit in units for payload in _payloads(unit)]
            for payload in payloads:
                kind = 96 | 0x80 * (payload is payloads[-1])
                header = struct.pack(">BBHII", 0x80, kind, next(numbers) % 65536, count * 90000 // FPS, 1)
                self.wfile.write(struct.pack(">cBH", b"$", 0, len(header + payload)) + header + payload)


class RtspCamera(socketserver.ThreadingTCPServer):
    """Use it in a `with` statement. `dropped` and `hung` are events that do that to the latest connection."""

    daemon_threads = True

    def __init__(self, images, password):
        super().__init__(("127.0.0.1", 0), _Session)
        self.pictures, self.password, self.closed = _encoded(images), password, threading.Event()
        self.host = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.closed.set()
        self.shutdown()
        self.server_close()
