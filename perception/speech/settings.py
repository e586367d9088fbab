"""The `[speech]` table of `site.toml`."""

from typing import Self

from pydantic import Field, model_validator

from perception.settings import Section


class SpeechSettings(Section):
    microphone: bool | str = Field(default=False, examples=[True])
    """Listen through a microphone on this computer, in place of the robot's own recogniser: true for the default
    one, or a part of its name. No sound is stored."""
    whisper: str | None = Field(default=None, min_length=1, examples=["openai/whisper-tiny"])
    """A Whisper model's folder, or its name on Hugging Face, from where it is fetched once. It hears walk-ins' names
    and free questions, and needs the `whisper` extra."""
    language: str = "en"
    """What visitors speak into the microphone, as a code such as "de". Any but "en" needs Whisper."""

    @model_validator(mode="after")
    def _audible(self) -> Self:
        if self.language != "en" and not self.whisper:
            raise ValueError('a language other than "en" needs speech.whisper')
        return self
