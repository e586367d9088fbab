"""The `[speech]` table of `site.toml`."""

from pydantic import Field

from perception.settings import Section

PARAKEET = "nvidia/parakeet-tdt-0.6b-v3"


class SpeechSettings(Section):
    microphone: bool | str = Field(default=False, examples=[True])
    """Listen through a microphone on this computer, in place of the robot's own: true for the default one, or a part
    of its name. No sound is stored."""
    model: str = Field(default=PARAKEET, min_length=1)
    """The recogniser: a Parakeet TDT or a Whisper, by its name on Hugging Face or its folder. Run `usher models` after
    changing it."""
