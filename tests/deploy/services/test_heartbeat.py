import socket
import threading
from pathlib import Path
from socketserver import StreamRequestHandler, TCPServer
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from deploy.services.heartbeat import Heartbeat, fetch


def test_a_server_that_does_not_speak_http_is_trouble_and_no_crash():
    class Mail(StreamRequestHandler):
        def handle(self):
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"220 mail\r\n")

    with TCPServer(("127.0.0.1", 0), Mail) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        assert fetch(f"http://127.0.0.1:{server.server_address[1]}/") == "its answer is not HTTP"


def test_the_watchdog_is_reached_at_a_path_with_an_at_sign():
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(path := str(Path(folder, "user@1000")))
        Heartbeat(path, None).follow(SimpleNamespace(t=0.0))
        assert systemd.recv(100, socket.MSG_DONTWAIT) == b"READY=1\nWATCHDOG=1"
