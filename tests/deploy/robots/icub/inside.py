"""Other programs on the stand-in's network. They run under conda's Python."""

import itertools
import os
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from pathlib import Path

import yarp

from deploy.robots.icub.bridge import ports
from deploy.robots.icub.bridge.network import Rpc, join
from deploy.robots.icub.fakes.configuration import NAME_SERVER
from deploy.robots.icub.messages import SolveReach


def ask(channel, questions):
    join(NAME_SERVER)
    replies = []
    for port, question in questions:
        with closing(Rpc("/test/ask", port, timeout_s=30)) as rpc:
            replies.append(rpc.ask(question))
    channel.send(replies)


def say(channel, text):
    join(NAME_SERVER)
    with closing(Rpc("/test/say", "/iSpeak")) as port:
        port.tell(text)
    channel.send("sent")


def rival(channel, port, order):
    """A program that gives one order over and over."""
    join(NAME_SERVER)
    with closing(Rpc("/test/rival", port, timeout_s=30)) as rpc:
        channel.send("ready")
        while not channel.closed.wait(0.002):
            rpc.ask(order)


def names(channel):
    with socket.create_connection(tuple(NAME_SERVER.split(":"))) as server:
        server.sendall(b"NAME_SERVER list\n")
        lines = itertools.takewhile(lambda line: not line.startswith("***"), server.makefile())
        channel.send(" ".join(sorted(line.split()[2] for line in lines)))


def interfaces(channel):
    channel.send([name for _, name in socket.if_nameindex()])


def impostor(channel, name, answer):
    """A port that gives one answer to everything."""
    _serve(name, answer)
    channel.send("ready")
    channel.closed.wait()


def old_controller(channel):
    _serve("/old/cartesianController/left_arm/rpc:i", '[ack] ((server_version "1.1"))')
    channel.send(ports.answer(SolveReach(1, "left_arm", (-0.3, 0.0, 0.1)), "/test/cartesian", "/old"))


def _serve(name, answer):
    join(NAME_SERVER)
    port, reply = yarp.RpcServer(), yarp.Bottle()
    port.open(name)
    reply.fromString(answer)

    def serve():
        while True:
            if port.read(yarp.Bottle(), True):
                port.reply(reply)

    threading.Thread(target=serve, daemon=True).start()


def recorder(channel, *options):
    """YARP's own, on its fake microphone."""
    join(NAME_SERVER)
    devices = ["--wrapper_device", "audioRecorder_nws_yarp", "--attached_device", "fakeMicrophone"]
    yarpdev = ["setpriv", "--pdeathsig", "KILL", f"{sys.prefix}/bin/yarpdev", "--device", "deviceBundler", *devices]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "yarp.conf").write_text(NAME_SERVER.replace(":", " ") + " yarp\n")
        subprocess.Popen([*yarpdev, *options], env=os.environ | {"YARP_CONFIG_HOME": folder, "YARP_IP": "127.0.0.1"})
        while not yarp.Network.queryName(f"{options[1]}/rpc").isValid():
            time.sleep(0.05)
    channel.send("ready")
    channel.closed.wait()
