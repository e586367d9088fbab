"""A relay on loopback in front of the stand-in, which can be slow, stall, or speak TLS."""

import contextlib
import select
import socket
import threading
import time


class Relay:
    def __init__(self, port, tls=None):
        self.bytes_a_second = None
        self.flowing = threading.Event()
        self.flowing.set()
        self.from_clients = bytearray()
        self._server = socket.create_server(("127.0.0.1", 0))
        self.port = self._server.getsockname()[1]
        threading.Thread(target=self._accept, args=(port, tls), daemon=True).start()

    def close(self):
        self.flowing.set()
        self._server.close()

    def _accept(self, port, tls):
        with contextlib.suppress(OSError):
            while True:
                client, robot = self._server.accept()[0], socket.create_connection(("127.0.0.1", port))
                for end in (client, robot):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                client = tls.wrap_socket(client, server_side=True) if tls else client
                threading.Thread(target=self._carry, args=(client, robot), daemon=True).start()

    def _carry(self, client, robot):
        with client, robot, contextlib.suppress(OSError):
            while True:
                source = select.select([client, robot], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                self.flowing.wait()
                if source is client:
                    self.from_clients += data
                if rate := self.bytes_a_second:
                    time.sleep(len(data) / rate)
                (robot if source is client else client).sendall(data)
