"""The runs that a command line asks for: each scenario, with each combination of swept values and each seed."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from deploy.scenarios import built_in_names
from deploy.scenarios.script import find_scenario
from deploy.site.folder import Site, open_site
from deploy.site.overrides import SET, assignments
from perception.errors import InputError

MOST_CASES = 10_000


@dataclass(frozen=True)
class Case:
    path: Path
    settings: dict[str, Any] = field(default_factory=dict)
    """By dotted key."""
    shown: dict[str, str] = field(default_factory=dict)
    """Those that are swept, and the seed, as they may be printed."""
    number: int = 1
    title: str = ""
    """In place of the file's name, where two files share that."""

    @property
    def scenario(self) -> str:
        return self.title or self.path.stem

    @property
    def name(self) -> str:
        values = ", ".join(f"{key}={value}" for key, value in self.shown.items())
        return f"{self.scenario}[{values}]" if values else self.scenario


def cases_of(
    names: Iterable[str], options: Iterable[str] = (), seeds: Sequence[str] = (), site_folder: Path | None = None
) -> list[Case]:
    """`options` are those of `--set`."""
    paths = list({path.resolve(): path for name in names for path in _paths(name)}.values())
    given = assignments(options)
    if seeds and "seed" in given:
        raise InputError(f"give either --seed or {SET} seed, and not both.")
    site = open_site(site_folder) if given else None
    values = {key: _values(site, key, value) for key, value in given.items() if site}
    shown = {key: _shown(site, key, many) for key, many in values.items() if site and many[1:]}
    if seeds:
        values["seed"] = list(dict.fromkeys(seed for text in seeds for seed in _seeds(text)))
        shown["seed"] = list(map(str, values["seed"]))
    if (count := len(paths) * math.prod(map(len, values.values()))) > MOST_CASES:
        raise InputError(f"that makes {count:,} runs, which is past the limit of {MOST_CASES:,}.")
    stems, cases = Counter(path.stem for path in paths), list[Case]()
    for path, places in product(paths, product(*(range(len(many)) for many in values.values()))):
        chosen = dict(zip(values, places, strict=True))
        settings = {key: values[key][place] for key, place in chosen.items()}
        title = str(path.with_suffix("")) * (stems[path.stem] > 1)
        cases.append(Case(path, settings, {key: shown[key][chosen[key]] for key in shown}, len(cases) + 1, title))
    return cases


def _paths(name: str) -> list[Path]:
    if name in built_in_names() or not Path(name).is_dir():
        return [find_scenario(name)]
    files = (path for path in Path(name).glob("*") if path.suffix.lower() == ".toml" and not path.name.startswith("."))
    if not (found := sorted(path for path in files if path.name not in ("site.toml", "phrases.toml"))):
        raise InputError(f"{name}: there is no scenario (a .toml file) in this folder.")
    return found


def _values(site: Site, key: str, value: object) -> list[Any]:
    """Commas or a list sweep a setting, unless it takes all of that as one value, as a name or `languages` does."""

    def fits(one: object) -> bool:
        try:
            site.overridden({key: one}, SET)
        except InputError:
            return False
        return True

    parts = [part.strip() for part in value.split(",")] if isinstance(value, str) else value
    if isinstance(parts, list) and not fits(value) and any(map(fits, parts)):
        return [part for place, part in enumerate(parts) if part not in parts[:place]]
    return [value]


def _shown(site: Site, key: str, values: list[Any]) -> list[str]:
    """A secret goes by its place in the list."""
    if _is_secret(site.settings, key.split(".")):
        return [f"value {number}" for number in range(1, len(values) + 1)]
    return [one if isinstance(one, str) else json.dumps(one, default=str, ensure_ascii=False) for one in values]


def _is_secret(table: object, place: Sequence[str]) -> bool:
    if not isinstance(table, BaseModel):
        return False
    fields, values = type(table).model_fields, dict(table)
    for name in place[:1] or values:
        if name in fields and (not fields[name].repr or "Secret" in str(fields[name].annotation)):
            return True
        if _is_secret(values.get(name), place[1:]):
            return True
    return False


def _seeds(text: str) -> Iterable[int]:
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,18})(?:(?:-|\.\.)(\d{1,18}))?\s*", part)
        seeds = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not 0 < len(seeds) <= MOST_CASES:
            raise InputError(f'--seed is "{text}"; give a whole number, a list such as 1,2,3, or a range such as 1-10.')
        yield from seeds
