"""Opening a site's folder, and the secrets that it keeps for the addresses of its pages."""

import atexit
import contextlib
import fcntl
import os
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, get_args

from tzlocal import get_localzone

from behaviours.config import TreeConfig
from deploy.site.languages import Phrasebook, check_codes, read_phrasebook
from deploy.site.overrides import merged, nested
from deploy.site.plugins import extension, installed
from deploy.site.settings import IN_OTHER_FILES, SiteSettings, exposed_passwords, schema
from deploy.site.tables import Extensions, Table
from deploy.site.toml import Origin, Place, choices, read_toml, refusal, take_format, upgraded_settings, validate
from knowledge.explanations.vocabulary import DecisionWording, FactWording, read_wording
from knowledge.gestures.definitions import Definition
from knowledge.gestures.ontology import definitions
from perception.errors import InputError

EXAMPLE = Path(__file__).with_name("example")
SHORTEST_KEY = 16
T = TypeVar("T", bound=Table)


@dataclass(frozen=True)
class Site:
    folder: Path
    settings: SiteSettings
    phrasebook: Phrasebook
    state: Path
    """Where the database and recordings go: the folder itself, except in a demo or at the example site."""
    gestures: tuple[Definition, ...] = ()
    wording: tuple[DecisionWording | FactWording, ...] = ()

    @property
    def database(self) -> Path:
        return self.state / "usher.sqlite"

    @property
    def recordings(self) -> Path:
        return self.state / "recordings"

    @property
    def zone(self) -> tzinfo:
        return self.settings.timezone or get_localzone()

    @cached_property
    def phrases(self) -> dict[str, str]:
        """In its first language."""
        return self.phrasebook.complete(self.settings.spoken[0])

    @property
    def translations(self) -> dict[str, dict[str, str]]:
        return self.phrasebook.translations(self.settings.spoken)

    @cached_property
    def config(self) -> TreeConfig:
        shared = {name: getattr(self.settings, name) for name in TreeConfig.model_fields}
        return TreeConfig.model_validate(shared | {name: getattr(self, name) for name in IN_OTHER_FILES})

    @property
    def extensions(self) -> Extensions:
        return self.settings.plugins

    def table(self, kind: type[T]) -> T:
        """The settings of a service or a robot."""
        return self.settings.table(kind)

    def phrase(self, key: str, /, **values: object) -> str:
        """In its first language."""
        return self.config.phrase(key, **values)

    def overridden(self, tables: Mapping[str, Any], path: Origin, *within: str | int) -> "Site":
        """With some settings replaced by those that `path` gives, as tables or by keys such as "motion.method"."""
        if not tables:
            return self
        tables = upgraded_settings(nested(tables), 1, path)
        for table, file in (IN_OTHER_FILES | {"extensions": "site.toml"}).items():
            if table in tables:
                raise refusal(path, (*within, table), f"can be set only in {file}")
        given = merged(self.settings.model_dump(exclude_unset=True), tables)
        settings = _settings(given, path, self.extensions, within)
        check_codes(settings.languages, settings, self.phrasebook, path, within)
        return replace(self, settings=settings)

    def on(self, robot: str | None) -> "Site":
        """With another kind of robot, as `--robot` asks."""
        if not robot:
            return self
        table: Any = schema(self.extensions).model_fields["robot"].annotation
        if robot.lower() not in (kinds := get_args(table.model_fields["kind"].annotation)):
            raise InputError(f'--robot is "{robot}"; {choices(robot, kinds)}.')
        return self.overridden({"robot": {"kind": robot.lower()}}, self.folder / "site.toml")

    @property
    def is_occupied(self) -> bool:
        """Whether a desk is running on it."""
        try:
            with (self.state / ".lock").open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    @contextlib.contextmanager
    def occupied(self) -> Iterator[None]:
        """Refuse a second desk on this site."""
        with (self.state / ".lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"{self.folder}: a desk is already running on this site; stop it first.") from None
            yield


def open_site(folder: Path | None, *, extended: bool = True) -> Site:
    """The built-in example if no folder is given.

    Unless `extended`, its extensions are not run and their settings are skipped, so that a broken one cannot keep staff
    from the visitor log.
    """
    folder = folder or EXAMPLE
    folder = folder.parent if folder.name == "site.toml" else folder
    path = folder / "site.toml"
    if not path.is_file():
        if any(part.endswith(":") for part in folder.parts):
            # It may hold a password, so it is not quoted.
            raise InputError("an address was given as the site, which is a folder; a camera's goes after --camera.")
        raise InputError(f"{folder}: there is no site.toml here; `usher init {folder}` writes one.")
    tables = read_toml(path)
    found = take_format(tables, path)
    tables = upgraded_settings(tables, found, path)
    for table, file in IN_OTHER_FILES.items():
        if table in tables:
            raise refusal(path, [table], f"belongs in {file}")
    skipping = not extended and bool(tables.get("extensions"))
    if skipping:
        tables = {name: tables[name] for name in tables.keys() & schema().model_fields.keys() - {"robot"}}
    extensions = () if skipping else _extensions(tables, path)
    settings, owl = _settings(tables, path, extensions), folder.resolve() / "gestures.owl"
    gestures = tuple(definitions(owl).values()) if owl.exists() else ()
    state = _scratch() if folder.samefile(EXAMPLE) else folder.resolve()
    phrasebook = read_phrasebook(folder, extensions, skip_unknown=skipping)
    check_codes(settings.languages, settings, phrasebook, path)
    worded = [file for plugin in extensions for file in plugin.files("*.owl")]
    return Site(folder.resolve(), settings, phrasebook, state, gestures, read_wording(worded) if worded else ())


def _extensions(tables: Mapping[str, Any], path: Path) -> Extensions:
    named = validate(SiteSettings, {"extensions": tables.get("extensions", ())}, path, secrets=True)
    _refuse_passwords(named, path)
    found = [extension(name, path.parent.resolve()) for name in named.extensions]
    if None in found:
        problem = "is no Python file or folder of this site, and no installed extension"
        problem += f"; those are {', '.join(sorted(names))}" if (names := installed()) else ""
        raise refusal(path, ("extensions", found.index(None)), problem)
    return tuple(dict.fromkeys(filter(None, found)))


def _settings(tables: Mapping[str, Any], path: Origin, extensions: Extensions, within: Place = ()) -> SiteSettings:
    settings = validate(schema(extensions), tables, path, within, secrets=True)
    _refuse_passwords(settings, path, within)
    return settings.portable(extensions)


def _refuse_passwords(settings: SiteSettings, path: Origin, within: Place = ()) -> None:
    for place in exposed_passwords(settings):
        raise refusal(path, (*within, *place), "holds an address with a password, which does not belong there")


def _scratch() -> Path:
    """The example is part of the program, so what happens there is thrown away."""
    scratch = TemporaryDirectory(prefix="usher-")
    atexit.register(scratch.cleanup)
    return Path(scratch.name)


def stored_key(path: Path) -> str:
    """It outlasts restarts, so that bookmarks and links do. Deleting the file makes a new one."""
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+", encoding="ascii", errors="replace") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not (key := file.read().strip()):
            file.write(key := secrets.token_hex(SHORTEST_KEY // 2 + 2))
    if len(key) < SHORTEST_KEY or not key.isalnum():
        raise InputError(f"{path}: the key needs {SHORTEST_KEY} or more letters and digits; delete it for a new one.")
    return key
