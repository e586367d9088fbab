"""A data set may be given as a folder or as the archive that holds it."""

import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from perception.errors import InputError

SUFFIX = ".tar.xz"


def find(parent: Path, name: str) -> Path | None:
    return next((path for path in (parent / name, parent / f"{name}{SUFFIX}") if path.exists()), None)


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    if path.is_dir():
        yield path
        return
    with TemporaryDirectory(prefix="usher-") as folder:
        try:
            with tarfile.open(path) as archive:
                archive.extractall(folder, filter="data")
        except (tarfile.TarError, EOFError) as error:
            raise InputError(f"{path}: not a whole {SUFFIX} archive.") from error
        yield Path(folder, path.name.removesuffix(SUFFIX))
