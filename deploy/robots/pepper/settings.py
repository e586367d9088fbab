"""The `[robot.pepper]` table of `site.toml`."""

from pydantic import Field, SecretStr, field_validator

from deploy.site.tables import Table


class PepperSettings(Table):
    heading = "robot.pepper"

    host: str = Field(default="", examples=["pepper.local"])
    """The robot's name or IPv4 address, which it says when its chest button is pressed."""
    port: int | None = Field(default=None, ge=1, le=65535, examples=[9559])
    """9559 unless given, or 9503 with a password."""
    user: str = "nao"
    """For NAOqi 2.9's login."""
    password: SecretStr | None = Field(default=None, examples=["the robot's password"])
    """Only for NAOqi 2.9, whose encrypted login is experimental."""
    language: str = "English"
    """The voice, unless the site lists `languages`: one that is installed on the robot, by its English name."""
    microphone: bool = True
    """Listen through the robot's own microphone, unless speech.microphone names one on this computer."""
    microphone_port: int | None = Field(default=None, ge=1024, le=65535, examples=[9560])
    """The port of this computer to which the robot sends its sound, for a firewall to let through. Otherwise any."""

    @field_validator("host")
    @classmethod
    def _bare(cls, host: str) -> str:
        if not all(c.isascii() and (c.isalnum() or c in ".-_") for c in host.strip()):
            raise ValueError('give only the name or address, such as "pepper.local"; the port has its own setting')
        return host.strip()

    @field_validator("password", mode="before")
    @classmethod
    def _digits(cls, password: object) -> object:
        """Refusing one typed without quotes would print it."""
        return str(password) if type(password) is int else password

    @property
    def url(self) -> str:
        return f"tcps://{self.host}:{self.port or 9503}" if self.password else f"tcp://{self.host}:{self.port or 9559}"
