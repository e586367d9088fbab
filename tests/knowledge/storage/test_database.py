import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import NullPool, create_engine

from knowledge.storage import database as module
from knowledge.storage.database import FORMAT, connect, snapshot
from knowledge.storage.kept import keep, recall
from knowledge.storage.migrations import revise
from knowledge.storage.tables import metadata, visits
from perception.errors import InputError

KILLED = """
import os, sqlite3, sys
database = sqlite3.connect(sys.argv[1])
with database:
    database.execute("REPLACE INTO kept VALUES ('a', '2')")
os._exit(0)
"""


@pytest.fixture
def path(tmp_path):
    (folder := tmp_path / "a site? 100% #1").mkdir()
    keep(folder / "usher.sqlite", {"a": 1})
    return folder / "usher.sqlite"


def kill_after_a_commit(path):
    subprocess.run([sys.executable, "-S", "-c", KILLED, path], check=True)


def files(folder):
    return {file.name: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}


def value_in(path):
    with closing(snapshot(path)) as copy:
        return copy.exec_driver_sql("SELECT value FROM kept").fetchone()[0]


def test_a_write_does_not_wait_for_a_program_that_is_reading(path, monkeypatch):
    monkeypatch.setattr(module, "BUSY_S", 0.1)
    with closing(sqlite3.connect(path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM kept").fetchall()
        keep(path, {"a": 2})
        assert value_in(path) == "2"


def test_commits_are_made_as_sqlite_asks_for_a_power_cut(path):
    with closing(connect(path)) as database:
        found = [database.exec_driver_sql(f"PRAGMA {name}").fetchone()[0] for name in ("journal_mode", "synchronous")]
    assert found == ["wal", 3]


@pytest.mark.parametrize("opener", [connect, snapshot])
@pytest.mark.parametrize("size", [0, 1, 100])
def test_an_emptied_file_is_refused_and_left_as_it_is(path, opener, size):
    os.truncate(path, size)
    with pytest.raises(InputError, match=r"empty or cut off.*backup"):
        opener(path)
    assert path.stat().st_size == size


def test_another_programs_database_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "usher.sqlite")) as other:
        other.execute("CREATE TABLE recipes (name)")
    with pytest.raises(InputError, match="not made by Usher"):
        connect(tmp_path / "usher.sqlite")


def test_a_locked_database_is_not_called_damaged(path, monkeypatch):
    monkeypatch.setattr(module, "BUSY_S", 0.01)
    with closing(sqlite3.connect(path)) as other:
        other.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
        with pytest.raises(InputError, match="Close the other program"):
            connect(path)


@pytest.mark.parametrize("ending", ["stopped", "killed", "killed, and copied without its index"])
def test_a_copied_folder_is_a_whole_backup_that_reading_leaves_alone(path, tmp_path, ending):
    keep(path, {"a": 2}) if ending == "stopped" else kill_after_a_commit(path)
    backup = shutil.copytree(
        path.parent, tmp_path / "back?up", ignore=lambda *_: ["usher.sqlite-shm"] * ("," in ending)
    )
    before = files(backup)
    assert value_in(backup / path.name) == "2"
    assert files(backup) == before
    assert recall(backup / path.name) == {"a": 2}


def test_an_old_format_is_upgraded_in_the_copy_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "usher.sqlite")) as old:
        old.execute("PRAGMA user_version = 1")
    before = files(tmp_path)
    with closing(snapshot(tmp_path / "usher.sqlite")) as copy:
        assert copy.exec_driver_sql("PRAGMA user_version").fetchone() == (FORMAT,)
        with pytest.raises(sqlite3.OperationalError, match="readonly"):
            copy.exec_driver_sql("DELETE FROM visits")
    assert files(tmp_path) == before


def test_starting_afresh_does_not_take_up_the_journal_of_the_file_moved_away(path):
    kill_after_a_commit(path)
    path.unlink()
    assert recall(path) == {}


@pytest.mark.parametrize("found", range(1, FORMAT))
def test_each_earlier_format_is_revised_to_todays_tables_and_keeps_its_visits(tmp_path, found):
    with create_engine(f"sqlite:///{tmp_path / 'usher.sqlite'}", poolclass=NullPool).begin() as old:
        revise(old, found)
        columns = "visitor, host, host_key, room, token, arrived"
        old.exec_driver_sql(f"INSERT INTO visits ({columns}) VALUES ('Zoë Lund', 'Tom Bell', '', '', 't', 9.5)")
        old.exec_driver_sql("DROP TABLE alembic_version")
        old.exec_driver_sql(f"PRAGMA user_version = {found}")
    with connect(tmp_path / "usher.sqlite") as database:
        assert compare_metadata(MigrationContext.configure(database), metadata) == []
        visit = database.execute(visits.select()).one()
    assert (visit.visitor, visit.noted, visit.search, len(visit.uid)) == ("Zoë Lund", 9.5, "zoe lund tom bell", 32)


def test_an_error_quotes_no_value(path):
    with connect(path) as database, pytest.raises(sqlite3.IntegrityError) as error:
        database.execute(visits.insert().values(visitor="Zoë Lund"))
    assert "Lund" not in str(error.value)


@pytest.mark.parametrize("signal", [KeyboardInterrupt, SystemExit])
def test_a_signal_in_the_middle_of_a_statement_rolls_back_and_leaves_the_file_open(path, monkeypatch, signal):
    def interrupted(*_):
        raise signal

    with closing(connect(path)) as database:
        with monkeypatch.context() as patch, pytest.raises(signal), module.transaction(database):
            database.exec_driver_sql("DELETE FROM kept")
            patch.setattr(database.dialect, "do_execute", interrupted)
            database.execute(visits.select())
        assert database.exec_driver_sql("SELECT count(*) FROM kept").scalar()
    assert recall(path) == {"a": 1}
