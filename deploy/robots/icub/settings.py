"""The `[robot.icub]` table of `site.toml`."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, PositiveFloat, PositiveInt

from behaviours.commands.robot import Ability
from deploy.site.tables import Table
from perception.settings import Section


def _port_name(name: str) -> str:
    if name and (name[0] != "/" or name[-1] == "/" or len(name.split()) != 1):
        raise ValueError('a YARP name starts with a slash and has no space or last slash, as "/icub" does')
    return name


def _address(address: str) -> str:
    host, colon, port = address.partition(":")
    if address and (len(host.split()) != 1 or (colon and not (port.isdecimal() and 0 < int(port) < 65536))):
        raise ValueError("write HOST or HOST:PORT, from what `yarp where` prints on the robot's network")
    return address


PortName = Annotated[str, AfterValidator(_port_name)]
SpeechOptions = Annotated[str, Field(pattern=r"^([\w .=+-]+|(\([\w .=+-]+\) ?)+)$")]
"""iSpeak puts them in a shell command or, in brackets, sends them to its speech device."""
TYPICAL_LENS = {"w": 320, "h": 240, "fx": 220, "fy": 220, "cx": 160, "cy": 120, "k1": -0.42, "k2": 0.16}


class Lens(Section):
    """The left eye's calibration, with the keys of the robot's `icubEyes.ini`. Pixels refer to a `w` by `h` picture."""

    w: PositiveInt = 320
    h: PositiveInt = 240
    fx: PositiveFloat
    fy: PositiveFloat
    cx: float
    cy: float
    k1: float = 0.0
    k2: float = 0.0
    p1: float = 0.0
    p2: float = 0.0


class IcubSettings(Table):
    heading = "robot.icub"

    name_server: Annotated[str, AfterValidator(_address)] = Field(default="", examples=["HOST:10000"])
    """Where yarpserver listens, as HOST or HOST:PORT; `yarp where` tells. It must be set."""
    robot: PortName = Field(default="/icub", min_length=2)
    """What the robot's ports start with: /icub, or /icubSim for Gazebo."""
    camera: PortName | None = Field(default=None, examples=["/icub/cam/left"])
    """The left eye's port, if it is neither ROBOT/cam/left nor ROBOT/cam/left/rgbImage:o. Empty to do without."""
    lens: Lens | None = Field(default=None, examples=[TYPICAL_LENS])
    """The left eye's calibration, from icubEyes.ini. Otherwise a typical eye, or Gazebo's for /icubSim."""
    speech: PortName = "/iSpeak"
    """iSpeak's port. Empty for a robot that stays silent."""
    voices: dict[str, SpeechOptions] = Field(default={}, examples=[{"en": "-v en", "de": "-v de"}])
    """iSpeak's package_options for each language that it can speak, its usual one first. Without them it has one
    voice, which is taken to be for the site's first language."""
    microphone: PortName = Field(default="", examples=["/icub/microphone/audio:o"])
    """The port of its audio recorder, to listen through unless speech.microphone names one on this computer."""
    hot_celsius: PositiveFloat = 70.0
    """A motor is hot from here, or from its board's own warning limit if that is lower."""
    yarp_folder: Path | None = Field(default=None, examples=["~/miniforge3/envs/robotology"])
    """A conda environment with yarp-python, to use instead of the one that `make setup-icub` makes."""
    stand_in: PositiveInt | None = None
    """The process whose network namespace holds the robot. Only the stand-in sets it."""

    @property
    def abilities(self) -> frozenset[Ability]:
        moves = {Ability.LOOK, Ability.GESTURE, Ability.POINT, Ability.TOUCH, Ability.PUSH, Ability.HAND_OVER}
        ports = {Ability.SPEAK: self.speech, Ability.LISTEN: self.microphone}
        return frozenset(moves | {ability for ability, port in ports.items() if port})
