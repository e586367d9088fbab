"""The `[voice]` table of `site.toml`."""

from pathlib import Path

from pydantic import Field

from deploy.site.tables import Table


class VoiceSettings(Table):
    heading = "voice"

    speaker: bool | str = True
    """Where the screen robot and the simulator speak: true for this computer's default speaker, a part of another's
    name, or false for silence."""
    piper: dict[str, Path] = Field(default={}, examples=[{"en": "en_GB-cori-high.onnx"}])
    """By language, a Piper voice in this folder, with its .onnx.json beside it, in place of Usher's own choice."""
