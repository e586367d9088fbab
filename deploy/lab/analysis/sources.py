"""Experiments, trials' folders and recordings, each read as stretches of rows."""

import csv
import math
import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from importlib.resources.abc import Traversable
from pathlib import Path

from behaviours.commands.robot import Posture
from behaviours.motion.trials import TRIAL, EndTrial, StartTrial
from deploy.runtime.progress import progress
from deploy.scenarios.experiments import data_folder_of
from deploy.services.experiments.data import PLAN, RECORDING, DataFolder, Participant, Tally
from deploy.services.experiments.measures import Row
from deploy.services.experiments.plan import Plan, read_plan
from deploy.services.trials import HEADERS, Event, events_of, sightings_of, start_of
from perception.errors import InputError
from trees.engine.moment import Moment
from trees.engine.transcript import lines_of
from trees.recording.reader import Recording

TICKS_AT_ONCE = 1200
_WORDS = {"participant", "condition", "event", "detail", "engagement"}


@dataclass
class Stretch:
    """A trial or, with no participant, some of a recording between trials."""

    source: str
    began: datetime | None
    """When its `t` was zero."""
    participant: str | None = None
    condition: str | None = None
    trial: int | None = None
    tables: defaultdict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))


@dataclass(frozen=True)
class Study:
    data: DataFolder
    plan: Plan
    participants: list[Participant]
    tally: Tally


@dataclass(frozen=True)
class Sources:
    study: Study | None = None
    paths: Sequence[Path] = ()

    def stretches(self, *, words: bool = False) -> Iterator[Stretch]:
        """With `words`, an experiment's events come from its recordings, where it kept them."""
        if self.study:
            yield from _trials_of(self.study, words=words)
        counts = Counter[str]()
        for path in progress(self.paths, "Reading", unit="file"):
            for stretch in _read(path):
                if stretch.participant:
                    counts[stretch.participant] += 1
                    stretch.trial = counts[stretch.participant]
                yield stretch


def open_sources(paths: Sequence[Path]) -> Sources:
    found: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder.")
        is_plan = path.suffix == ".toml"
        if is_plan or (path / PLAN).is_file():
            if paths[1:]:
                raise InputError(f"{path}: an experiment numbers its own participants, so name it alone.")
            data = DataFolder(path.parent if path.name == PLAN and _is_copy(path) else _data_of(path))
            return Sources(Study(data, _plan_of(path, data), data.participants(), data.tally()))
        if not (inside := _within(path)):
            raise InputError(f"{path}: this holds no experiment, trial or recording.")
        found |= {one.resolve(): one for one in inside}
    return Sources(paths=list(found.values()))


def _is_copy(path: Path) -> bool:
    return (path.parent / ".desk").is_dir() or (path.parent / "tally.json").is_file()


def _data_of(path: Path) -> Path:
    return path if path.is_dir() else data_folder_of(path)


def _plan_of(path: Path, data: DataFolder) -> Plan:
    """A file that is named may have a newer analysis than the copy."""
    return data.plan() if path.is_dir() else data.checked(read_plan(path), path)


def _within(path: Path) -> list[Path]:
    """A site's recordings repeat its trials, so those come alone."""
    if path.is_file() or _is_trial(path):
        return [path]
    trials = [one for folder in (path, path / "trials") for one in sorted(folder.glob("*")) if _is_trial(one)]
    return trials or sorted([*path.glob("*.mcap"), *path.glob("recordings/*.mcap")])


def _is_trial(folder: Traversable) -> bool:
    return (folder / "events.csv").is_file() and not (folder / "dictionary.csv").is_file()


def _read(path: Path) -> Iterator[Stretch]:
    if path.is_dir():
        yield _trial(path.resolve())
    elif path.suffix.lower() == ".zip":
        try:
            with zipfile.ZipFile(path) as archive:
                folders = sorted(filter(_is_trial, zipfile.Path(archive).iterdir()), key=lambda one: one.name)
                if not folders:
                    raise InputError(f"{path}: this holds no trial.")
                yield from map(_trial, folders)
        except zipfile.BadZipFile as error:
            raise InputError(f"{path}: this ZIP file is damaged ({error}).") from None
    else:
        with closing(Recording(path)) as recording:
            yield from _recorded(recording)


def _trials_of(study: Study, *, words: bool) -> Iterator[Stretch]:
    source = study.data.path.resolve().name
    for one in progress(study.participants, "Reading", unit="participant"):
        for number, condition in enumerate(one.order[: one.trials_done], 1):
            tables = _tables(folder := study.data.trial(one.id, number))
            if words and (folder / RECORDING).is_file():
                recorded = (stretch.tables["events"] for stretch in _read(folder / RECORDING) if stretch.participant)
                # A recording that a crash cut short may lack some.
                tables["events"] = max(*recorded, tables["events"], [], key=len)
            yield Stretch(source, one.trials_began[number - 1], one.id, condition, number, tables)


def _trial(folder: Traversable) -> Stretch:
    name, tables = folder.name, _tables(folder)
    if not tables["events"]:
        raise InputError(f"{folder / 'events.csv'}: this trial has no events; remove its folder.")
    stamp, first = re.match(r"\d{4}-\d\d-\d\d-\d{6}", name), tables["events"][0]
    began = datetime.strptime(stamp[0], "%Y-%m-%d-%H%M%S") if stamp else None
    return Stretch(name, began, first["participant"], first["condition"], tables=tables)


def _tables(folder: Traversable) -> defaultdict[str, list[Row]]:
    tables = defaultdict(list, {name: list(_rows(folder / f"{name}.csv", wanted)) for name, wanted in HEADERS.items()})
    for row in _rows(folder / "robot.csv", ["t"]):
        t = row.pop("t")
        tables["robot"] += [{"t": t, "joint": joint, "angle_rad": x} for joint, x in row.items() if x is not None]
    return tables


def _rows(file: Traversable, wanted: Sequence[str]) -> Iterator[Row]:
    """Older trials have no people.csv. A last line that a crash cut short is left out."""
    if not file.is_file():
        return
    *lines, last = file.read_bytes().decode("utf-8-sig", "replace").split("\n")
    reader = csv.DictReader([*lines, last] if lines and last.count(",") >= lines[0].count(",") else lines)
    if reader.fieldnames and (lacking := [name for name in wanted if name not in reader.fieldnames]):
        raise InputError(f'{file}: there is no column "{lacking[0]}"; use the file as the trial wrote it.')
    for row in reader:
        try:
            yield {name: _value(name, text) for name, text in row.items()}
        except (ValueError, TypeError):
            raise InputError(f"{file}, line {reader.line_num}: this row is not as the trial wrote it.") from None


def _value(column: str, text: str) -> str | float | None:
    if column in _WORDS or (text == "" and column != "t"):
        return text or None
    number = int(text) if column == "person" else float(text)
    return number if math.isfinite(number) else None


def _recorded(recording: Recording) -> Iterator[Stretch]:
    source, began, zero = str(recording.path), recording.header.began, 0.0
    stretch, last = Stretch(source, began), None

    def opened(plan: StartTrial, t: float) -> Stretch:
        return Stretch(source, began + timedelta(seconds=t), plan.participant, plan.name)

    for entry in recording.entries():
        moment = entry.moment()
        if last and not entry.reasons:
            moment = replace(moment, serving=last.serving, people=last.people)
        if not last and entry.checkpoint and (trial := entry.checkpoint.board.get(TRIAL.name)):
            stretch, zero = opened(trial.plan, trial.began), trial.began
        last = moment
        for change in [one for one in moment.inputs if isinstance(one, StartTrial | EndTrial)][-1:]:
            if stretch.participant:
                stretch.tables["events"].append({"t": round(moment.t - zero, 3), **Event("end")._asdict()})
            yield stretch
            stretch, zero = Stretch(source, began), 0.0
            if isinstance(change, StartTrial):
                stretch, zero = opened(change, moment.t), moment.t
                stretch.tables["events"].append({"t": 0.0, **start_of(change)._asdict()})
        _add(stretch, moment, round(moment.t - zero, 3))
        if not stretch.participant and moment.tick % TICKS_AT_ONCE == 0:
            yield stretch
            stretch = Stretch(source, began)
    yield stretch


def _add(stretch: Stretch, moment: Moment, t: float) -> None:
    tables = stretch.tables
    alerts = (Event("alert", text=f"{line.title}. {line.text}") for line in lines_of(moment) if line.kind == "alert")
    tables["events"] += [{"t": t, **event._asdict()} for event in (*events_of(moment), *alerts)]
    for table, cells in sightings_of(moment):
        tables[table].append(dict(zip(HEADERS[table], (t, *cells), strict=True)))
    for posture in (one for one in moment.inputs if isinstance(one, Posture)):
        tables["robot"] += [{"t": t, "joint": joint, "angle_rad": angle} for joint, angle in posture.joints.items()]
