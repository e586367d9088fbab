"""A site with a generated staff list and diary."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from deploy.site.folder import Site, open_site

Rows = Iterable[Sequence[str]]


def site_of(folder: Path, staff: Rows, diary: Rows) -> Site:
    """Each table starts with its headings."""
    for name, rows in (("staff", staff), ("diary", diary)):
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    settings = 'timezone = "UTC"\n[office]\ndirectory = "staff.csv"\nappointments = "diary.csv"\n'
    (folder / "site.toml").write_text(settings)
    return open_site(folder)
