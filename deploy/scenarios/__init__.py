"""Scripted demos: who comes when, what they do and say, and what is expected of the robot."""

from pathlib import Path

BUILT_IN = Path(__file__).with_name("built_in")


def built_in_names() -> list[str]:
    return sorted(path.stem for path in BUILT_IN.glob("*.toml"))
