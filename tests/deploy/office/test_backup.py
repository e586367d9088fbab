import json
import os
import zipfile
from datetime import datetime

import pytest

from deploy.office import visitor_log
from deploy.office.backup import MANIFEST, back_up, restore
from deploy.site.folder import open_site
from knowledge.storage import database
from knowledge.storage.kept import keep, recall
from perception.errors import InputError


@pytest.fixture
def site(site_with, tmp_path):
    """In a folder of its own, with room beside it."""
    site_with()
    contents = list(tmp_path.iterdir())
    (folder := tmp_path / "front desk").mkdir()
    for path in contents:
        path.rename(folder / path.name)
    check_in(site := open_site(folder), "Ana Ruiz")
    return site


def check_in(site, name):
    with visitor_log.opened(site) as log:
        log.check_in(name, "Tom Bell", "tom", "", None, datetime.now(site.zone))


def visitors(folder):
    with visitor_log.reading(open_site(folder)) as log:
        return [entry.visitor for entry in log.entries()]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def test_a_backup_beside_a_busy_desk_holds_what_was_committed_and_the_sites_files(site, tmp_path):
    (disk := tmp_path / "other disk").mkdir()
    (disk / "monday.mcap").write_bytes(b"a recording")
    site.recordings.symlink_to(disk)
    os.utime(site.folder / "staff.csv", (86_400, 86_400))
    with site.occupied(), visitor_log.opened(site) as desk:
        keep(site.database, {"learned": 7})
        desk.check_in("Not Yet", "Tom Bell", "tom", "", None, datetime.now(site.zone))
        counts = [back_up(site, site.folder / name) for name in ("first.zip", "second.zip", "second.zip")]
    assert restore(site.folder / "second.zip", copy := tmp_path / "new" / "desk").replaced is None
    assert len(set(counts)) == 1 and (site.folder / "first.zip").stat().st_mode & 0o077 == 0
    assert (visitors(copy), recall(copy / "usher.sqlite")) == (["Ana Ruiz"], {"learned": 7})
    assert (copy / "recordings" / "monday.mcap").read_bytes() == b"a recording"
    assert (copy / "staff.csv").stat().st_mtime == 86_400


def test_a_restore_keeps_what_it_replaces_and_waits_for_no_running_desk(site, tmp_path):
    back_up(site, backup := tmp_path / "backup.zip")
    check_in(site, "Bo Lund")
    with site.occupied(), pytest.raises(InputError, match="a desk is running"):
        restore(backup, site.folder)
    first, second = (restore(backup, site.folder).replaced for _ in range(2))
    assert list(map(visitors, (first, second, site.folder))) == [["Ana Ruiz", "Bo Lund"], ["Ana Ruiz"], ["Ana Ruiz"]]


@pytest.mark.parametrize("harm", ["cut off", "flipped", "newer", "outside", "no database"])
def test_a_backup_that_cannot_be_trusted_changes_nothing(site, tmp_path, harm):
    back_up(site, backup := tmp_path / "backup.zip")
    whole, name = backup.read_bytes(), {"outside": "../escaped", "no database": "usher.sqlite"}.get(harm, "site.toml")
    if harm in ("cut off", "flipped"):
        backup.write_bytes(whole[:-40] if harm == "cut off" else whole[:200] + bytes(50) + whole[250:])
    else:
        with zipfile.ZipFile(backup, "w") as archive:
            archive.writestr(name, "text" * 500)
            archive.writestr(MANIFEST, json.dumps({"format": 1 + (harm == "newer"), "files": {name: [0o600, 0]}}))
    before = contents(tmp_path)
    for folder in (site.folder, tmp_path / "new"):
        with pytest.raises(InputError, match=r"backup\.zip"):
            restore(backup, folder)
    assert contents(tmp_path) == before and not (tmp_path / "new").exists()


def test_neither_command_replaces_what_is_not_its_own(site, tmp_path):
    with pytest.raises(InputError, match="would be overwritten"):
        back_up(site, site.folder / "staff.csv")
    back_up(site, backup := tmp_path / "backup.zip")
    with pytest.raises(InputError, match="something other than a site"):
        restore(backup, tmp_path)


def test_a_damaged_log_does_not_replace_the_last_good_backup(site, tmp_path):
    back_up(site, backup := tmp_path / "backup.zip")
    good = backup.read_bytes()
    os.truncate(site.database, site.database.stat().st_size // 2)
    with pytest.raises(InputError, match=r"usher\.sqlite"):
        back_up(site, backup)
    assert backup.read_bytes() == good


@pytest.mark.parametrize("running", [False, True])
def test_a_long_log_is_read_where_it_lies_and_left_alone(site, monkeypatch, running):
    monkeypatch.setattr(database, "CHECKED_BYTES", 0)
    monkeypatch.delattr(database, "snapshot")
    with database.connect(site.database) as desk:
        running or desk.close()
        check_in(site, "Bo Lund")
        before = contents(site.folder).keys()
        assert visitors(site.folder) == ["Ana Ruiz", "Bo Lund"]
        assert contents(site.folder).keys() == before
