"""The stand-in's motion, diagnosis, life and memory services. Names are NAOqi's."""

from typing import Any, Literal

from deploy.robots.pepper.standin.machine import ABILITIES, LIMITS, NaoqiService, require

Chain = Literal["Body", "Legs", "Arms", "LArm", "RArm", "Head"]
_DEVICE = "Device/SubDeviceList/"


def _known(names: str | list[str]) -> list[str]:
    names = [names] if isinstance(names, str) else names
    for name in names:
        require(name in LIMITS, f"Unknown joint name {name}")
    return names


class ALMotion(NaoqiService):
    def getAngles(self, names: str | list[str], useSensors: bool) -> list[float]:
        joints = self.machine.joints()
        return [joints[name] for name in _known(names)]

    def setAngles(self, names: str | list[str], angles: float | list[float], fractionMaxSpeed: float) -> None:
        names = _known(names)
        angles = angles if isinstance(angles, list) else [angles] * len(names)
        require(len(angles) == len(names), "Expected as many angles as names")
        require(0 < fractionMaxSpeed <= 1, "fractionMaxSpeed is between 0 and 1")
        if self.state.awake:
            self.machine.aim(dict(zip(names, angles, strict=True)), fractionMaxSpeed)

    def wakeUp(self) -> Any:
        self.state.wake_ups += 1
        return self.machine.take_posture(awake=True)

    def rest(self) -> Any:
        return self.machine.take_posture(awake=False)

    def robotIsWakeUp(self) -> bool:
        return self.state.awake

    def setBreathEnabled(self, chain: Chain, enabled: bool) -> None:
        require(not enabled, "The stand-in does not breathe")

    def setIdlePostureEnabled(self, chain: Chain, enabled: bool) -> None:
        require(not enabled, "The stand-in has no idle posture")


class ALDiagnosis(NaoqiService):
    """Each gives only the highest severity with its devices, or an empty list."""

    def getPassiveDiagnosis(self) -> list[Any]:
        quirks = self.machine.quirks
        if quirks.critical:
            return [2, list(quirks.critical)]
        return [1, list(quirks.limp)] if quirks.limp else []

    def getActiveDiagnosis(self) -> list[Any]:
        return [2, list(failed)] if (failed := self.machine.failed_at_waking) else []


class ALAutonomousLife(NaoqiService):
    def getState(self) -> str:
        return "safeguard" if self.machine.quirks.safeguard else self.state.life

    def setState(self, state: Literal["solitary", "disabled"]) -> Any:
        require(
            not self.machine.quirks.wizard,
            "Calls to the setState method are not currently allowed. Did you finish the getting started wizard?",
        )
        return self.machine.set_life(state)

    def setAutonomousAbilityEnabled(self, ability: str, enabled: bool) -> None:
        require(ability in ABILITIES, f"Unknown autonomous ability {ability}")
        (self.machine.abilities.add if enabled else self.machine.abilities.discard)(ability)


class ALMemory(NaoqiService):
    def getData(self, key: str) -> Any:
        return self.getTimestamp(key)[0]

    def getTimestamp(self, key: str) -> list[Any]:
        require(key in self.machine.events, f"Data not found: {key}")
        return self.machine.events[key]

    def getListData(self, keys: list[str]) -> list[Any]:
        stage = self.machine.stage
        data = {
            **{key: value for key, (value, _, _) in self.machine.events.items()},
            **{f"{_DEVICE}{joint}/Temperature/Sensor/Status": 0.0 for joint in LIMITS},
            f"{_DEVICE}HipPitch/Temperature/Sensor/Status": float(stage.hot),
            f"{_DEVICE}Battery/Charge/Sensor/Value": stage.battery / 100,
            "MiddleTactilTouched": float(stage.head_touched),
        }
        return [data.get(key) for key in keys]

    def insertData(self, key: str, value: Any) -> None:
        self.machine.raise_event(key, value)

    def subscriber(self, event: str) -> None:
        """As NAOqi 2.5 answers a modern qi."""
        raise RuntimeError("Invalid signature")
