"""A site in one ZIP file, made while its desk runs, and putting one back."""

import fcntl
import json
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from deploy.runtime.progress import progress
from deploy.site.folder import Site
from knowledge.storage.database import copy_to, snapshot
from perception.errors import InputError
from trees.recording.writer import is_being_written

FORMAT = 1
MANIFEST = ".usher-backup.json"
"""The format, and each file's mode and date."""
SETTINGS, DATABASE = "site.toml", "usher.sqlite"


@dataclass(frozen=True)
class Restored:
    files: int
    replaced: Path | None
    """Where what the folder held before has been put."""


def back_up(site: Site, path: Path, *, recordings: bool = True) -> int:
    """It appears whole or not at all. Returns how many files it holds."""
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_backup(path))):
        raise InputError(f"{path}: this is not a backup, and would be overwritten; choose another name.")
    if not os.access((path := path.resolve()).parent, os.W_OK):
        raise InputError(f"{path}: cannot be written; name a file in a folder that exists.")
    with TemporaryDirectory(dir=path.parent, prefix=".usher-backup-") as scratch:
        files = {file.relative_to(site.folder).as_posix(): file for file in _files(site, recordings)}
        if site.database.exists():
            files[DATABASE] = copy_to(site.database, Path(scratch, DATABASE))
        (draft := Path(scratch, "draft")).touch(mode=0o600)
        with draft.open("wb") as stream:
            with ZipFile(stream, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
                listed = dict(_add(archive, files))
                archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "files": listed}))
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    _sync(path.parent)
    return len(listed)


def restore(path: Path, folder: Path) -> Restored:
    """The whole backup is unpacked and checked before anything in the folder is touched."""
    if not path.is_file():
        raise InputError(f"{path}: there is no such file.")
    if not is_backup(path):
        raise InputError(f"{path}: this is not a backup made by `usher backup`, or it has been cut off.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file; name the site's folder.")
    is_new, folder = not folder.exists(), folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        if _contents(folder, path) and not any((folder / mark).exists() for mark in (SETTINGS, DATABASE)):
            raise InputError(f"{folder}: this folder holds something other than a site; name an empty or a new one.")
        with (folder / ".lock").open("w") as lock, TemporaryDirectory(dir=folder, prefix=".restoring-") as scratch:
            _occupy(lock, folder)
            files = _unpack(path, Path(scratch))
            replaced = _set_aside(folder, _contents(folder, path), [entry.name for entry in Path(scratch).iterdir()])
            for entry in Path(scratch).iterdir():
                entry.rename(folder / entry.name)
    except BaseException:
        if is_new:
            shutil.rmtree(folder)
        raise
    _sync(folder)
    return Restored(files, replaced)


def is_backup(path: Path) -> bool:
    with suppress(BadZipFile, OSError, ValueError, NotImplementedError), ZipFile(path) as archive:
        return MANIFEST in archive.namelist()
    return False


def _occupy(lock: IO[str], folder: Path) -> None:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"{folder}: a desk is running on this site; stop it first.") from None


def _is_the_sites(path: Path) -> bool:
    """Hidden files are a run's or another program's, and a Python environment is not the desk's."""
    return not (path.name[0] == "." or path.name == "__pycache__" or (path / "pyvenv.cfg").exists())


def _files(site: Site, recordings: bool) -> Iterator[Path]:
    """Links are followed, since `recordings` or the appointments may be on another disk."""
    seen = set()

    def refuse(error: OSError) -> None:
        raise error

    for folder, inner, names in os.walk(site.folder, onerror=refuse, followlinks=True):
        seen.add(os.path.realpath(folder))
        wanted = (Path(folder, name) for name in inner if os.path.realpath(Path(folder, name)) not in seen)
        inner[:] = [one.name for one in wanted if _is_the_sites(one) and (recordings or one != site.recordings)]
        for path in (Path(folder, name) for name in sorted(names)):
            is_database = path.parent == site.folder and path.name.startswith(DATABASE)
            if path.is_file() and _is_the_sites(path) and not is_database and not is_backup(path):
                yield path


def _add(archive: ZipFile, files: dict[str, Path]) -> Iterator[tuple[str, tuple[int, float]]]:
    for name, path in progress(files.items(), "backing up", unit=" files"):
        # A recording may expire meanwhile.
        with suppress(FileNotFoundError):
            if not ((is_recording := path.suffix == ".mcap") and is_being_written(path)):
                status = path.stat()
                archive.write(path, name, ZIP_STORED if is_recording else ZIP_DEFLATED, compresslevel=1)
                yield name, (status.st_mode & 0o777, status.st_mtime)


def _unpack(path: Path, into: Path) -> int:
    try:
        with ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT:
                raise InputError(f"{path}: made by a newer Usher; upgrade to restore it.")
            for name, (mode, date) in progress(manifest["files"].items(), "restoring", unit=" files"):
                if (inside := PurePosixPath(name)).is_absolute() or any(part[0] == "." for part in inside.parts):
                    raise ValueError("a file's place is outside the site")
                (file := into / inside).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                file.touch(mode=0o600)
                with archive.open(name) as packed, file.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
                    unpacked.flush()
                    os.fsync(unpacked.fileno())
                file.chmod(mode & 0o777)
                os.utime(file, (date, date))
    except (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, AttributeError, RuntimeError) as error:
        raise InputError(f"{path}: the backup is damaged ({error}); nothing has been changed.") from error
    try:
        snapshot(into / DATABASE).close()
    except InputError as error:
        raise InputError(str(error).replace(str(into / DATABASE), f"{path}: {DATABASE}")) from error
    return len(manifest["files"])


def _contents(folder: Path, backup: Path) -> list[Path]:
    """What a restore replaces. The backup itself stays where it is."""
    return [one for one in folder.iterdir() if _is_the_sites(one) and one != backup.resolve()]


def _set_aside(folder: Path, contents: list[Path], coming: list[str]) -> Path | None:
    if not (contents := sorted({*contents, *(folder / name for name in coming if os.path.lexists(folder / name))})):
        return None
    stem = f"{folder.name}-before-restore-{datetime.now():%Y-%m-%d-%H%M%S}"
    names = (folder.with_name(f"{stem}-{number}" if number > 1 else stem) for number in count(1))
    (aside := next(name for name in names if not name.exists())).mkdir(mode=0o700)
    for entry in contents:
        shutil.move(entry, aside)
    _sync(aside)
    return aside


def _sync(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
