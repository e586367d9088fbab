"""How large each kind of file may be. Every reader gets its file through one of these."""

from dataclasses import dataclass
from pathlib import Path
from typing import IO

from perception.errors import InputError

KB, MB, GB = 1 << 10, 1 << 20, 1 << 30


@dataclass(frozen=True)
class Limit:
    size: int
    """Bytes."""
    advice: str = ""

    def __str__(self) -> str:
        unit, name = next(pair for pair in ((GB, "GB"), (MB, "MB"), (KB, "KB")) if self.size >= pair[0])
        return f"{self.size // unit} {name}"

    def vet(self, path: Path) -> Path:
        """The path, if a plain file of an allowed size is there. A pipe or a device might never end."""
        if not path.is_file():
            raise InputError(f"{path}: {'this is not a file' if path.exists() else 'there is no such file'}.")
        self.hold(path.stat().st_size, path)
        return path

    def read(self, path: Path) -> bytes:
        with self.vet(path).open("rb") as file:
            return self.take(file, str(path))

    def take(self, stream: IO[bytes], source: str) -> bytes:
        content = stream.read(self.size + 1)
        self.hold(len(content), source)
        return content

    def hold(self, size: int, source: object) -> None:
        if size > self.size:
            raise InputError(f"{source}: larger than the limit of {self}{self.advice and f'; {self.advice}'}.")


TOML = Limit(256 * KB)
TABLE = Limit(50 * MB, "export less of it")
"""A staff list or appointments, in any format."""
MAIL = Limit(50 * MB)
"""One in the desk's mailbox."""
UNPACKED_WORKBOOK = Limit(400 * MB, "export less of it")
MOTION = Limit(50 * MB, "cut it into shorter recordings")
LINE = Limit(1 * MB)
"""Of a CSV or BVH file."""
VIDEO = Limit(100 * GB, "cut it into shorter videos")
SOUND = Limit(2 * GB, "cut it into shorter recordings")
RECORDING = Limit(2 * GB)
CHUNK = Limit(16 * MB, "Usher writes none over about 1 MB")
"""What a recording is unpacked by."""
DATABASE = Limit(100 * GB)
MODEL = Limit(64 * MB)
ONTOLOGY = Limit(5 * MB)
LOGO = Limit(5 * MB, "save a smaller picture")
POMDP = Limit(16 * MB)
