"""Writing the tables of an export."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from deploy.lab.analysis.rows import STREAMS, TrialRows, answer_rows, columns_of, participant_rows, stream_rows
from deploy.lab.analysis.sources import Sources
from deploy.office.export import inert
from deploy.services.experiments.measures import Row
from perception.errors import InputError

DICTIONARY = "table", "column", "type", "unit", "values", "description"


class Table:
    def __init__(self, files: ExitStack, path: Path, columns: Sequence[str]) -> None:
        # With the mark by which Excel knows UTF-8.
        self._writer = csv.writer(files.enter_context(path.open("w", encoding="utf-8-sig", newline="")))
        self._writer.writerow(columns)
        self._columns, self.rows = columns, 0

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self._writer.writerow([_cell(row.get(name)) for name in self._columns])
            self.rows += 1


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).upper()
    return value.isoformat(timespec="milliseconds") if isinstance(value, datetime) else inert(value)


@contextmanager
def drafted(folder: Path, mark: str, stale: Sequence[str]) -> Iterator[Path]:
    """Files go into the folder only once all are written, and only over those of an earlier run, which left `mark`.

    What that run wrote under the patterns `stale` goes, since it may hold someone who has withdrawn.
    """
    is_ours = (folder / mark).exists()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".draft-") as scratch:
        yield Path(scratch)
        files = sorted(Path(scratch).iterdir())
        if not is_ours and (taken := [folder / one.name for one in files if (folder / one.name).exists()]):
            raise InputError(f"{taken[0]} exists, and would be overwritten; name another folder.")
        for old in [one for pattern in stale for one in folder.glob(pattern)] if is_ours else ():
            old.unlink()
        for file in files:
            file.replace(folder / file.name)


def write_tables(sources: Sources, folder: Path, *, words: bool = True) -> dict[Path, int]:
    """Each file, with its number of rows."""
    study, columns = sources.study, columns_of(sources.study)
    with drafted(folder, "dictionary.csv", ["participants.csv", "answers.csv"]) as draft, ExitStack() as files:
        headers = {name: [one.name for one in own] for name, own in columns.items()} | {"dictionary": list(DICTIONARY)}
        tables = {name: Table(files, draft / f"{name}.csv", header) for name, header in headers.items()}
        for name, own in columns.items():
            tables["dictionary"].add({"table": name, "column": one.name, **asdict(one)} for one in own)
        if study:
            tables["participants"].add(participant_rows(study))
            tables["answers"].add(answer_rows(study))
        trials = TrialRows(study)
        for stretch in sources.stretches(words=words):
            if stretch.participant:
                tables["trials"].add([trials.of(stretch)])
            for name in STREAMS:
                tables[name].add(stream_rows(stretch, name, words=words))
    return {folder / f"{name}.csv": table.rows for name, table in tables.items()}
