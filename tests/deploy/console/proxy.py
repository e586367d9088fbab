"""An HTTPS proxy on loopback, which ends TLS and passes everything on as it came, the Host header included."""

import asyncio
import shutil
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest


@contextmanager
def https_proxy(folder, port):
    """Yields its own port."""
    if not shutil.which("openssl"):
        pytest.skip("openssl is not installed")
    making = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key -out cert"
    subprocess.run(making.split(), cwd=folder, check=True, capture_output=True)
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(folder / "cert", folder / "key")

    async def copy(reader, writer):
        with suppress(OSError):
            while data := await reader.read(1 << 16):
                writer.write(data)
                await writer.drain()
        writer.close()

    async def relay(reader, writer):
        answers, requests = await asyncio.open_connection("127.0.0.1", port)
        with suppress(asyncio.CancelledError):
            await asyncio.gather(copy(reader, requests), copy(answers, writer))

    async def serve():
        server = await asyncio.start_server(relay, "127.0.0.1", 0, ssl=context)
        ports.append(server.sockets[0].getsockname()[1])
        started.set()
        await asyncio.to_thread(ended.wait)
        server.close()

    ports, started, ended = [], threading.Event(), threading.Event()
    (thread := threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)).start()
    try:
        assert started.wait(60)
        yield ports[0]
    finally:
        ended.set()
        thread.join(60)
