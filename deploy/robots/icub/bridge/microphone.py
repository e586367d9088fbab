"""The microphones' port, read in a process of its own so that neither it nor the motors wait for the other."""

import threading
import time
from array import array

from deploy.robots.icub.bridge.main import check_module, end_with
from deploy.robots.icub.messages import Fault, SoundPacket
from deploy.runtime.channel import Channel


def serve(channel: Channel, name_server: str, remote: str, local: str) -> None:
    """Sends each sound's first channel, which is the left ear."""
    threading.Thread(target=end_with, args=(channel,), daemon=True).start()
    check_module()
    import yarp

    from deploy.robots.icub.bridge.network import join

    join(name_server)
    port, stamp = yarp.BufferedPortSound(), yarp.Stamp()
    # Otherwise it keeps only the newest, as for pictures.
    port.setStrict()
    if not port.open(local):
        channel.send(Fault(f"YARP's name server does not answer, or another program has the port {local}"))
        return
    if not yarp.Network.connect(remote, local, "tcp"):
        channel.send(Fault(f"{remote} is not there"))
    while not channel.closed.wait(0.01):
        while sound := port.read(False):
            if sound.getSamples() and sound.getChannels() and sound.getFrequency() > 0:
                port.getEnvelope(stamp)
                samples = array("h", map(sound.get, range(sound.getSamples()))).tobytes()
                channel.send(SoundPacket(stamp.getTime(), time.monotonic(), sound.getFrequency(), samples))
    port.close()
