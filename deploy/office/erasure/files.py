"""The files under a site that an erasure has to look at, besides the database."""

import codecs
import csv
import io
import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from deploy.site.folder import Site
from knowledge.receiving.names import is_same, words_of
from knowledge.storage.redaction import Redactor
from perception import limits
from perception.text import fold
from trees.recording.rewriting import DRAFT, replacing

EXPORT_START = '"id","visitor",'.encode("utf-8-sig")
"""How an export of visits begins."""


def recordings(site: Site) -> list[Path]:
    """The desk's own, and any that `--record` has put under the site."""
    return sorted({path for path in _under(site) if path.suffix == ".mcap"})


def remove_drafts(site: Site) -> None:
    """Those of an erasure that was killed."""
    for path in _under(site):
        if path.suffix == DRAFT:
            path.unlink()


def erase_from_exports(site: Site, name: str, others: Collection[int]) -> int:
    """Drop their rows, unless the visit is one of `others`. Returns how many files changed."""
    changed, spared = 0, set(map(str, others))
    for path, content in _contents(site):
        if content.startswith(EXPORT_START):
            rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig", "replace"), newline="")))
            left = [row for row in rows if len(row) < 2 or row[0] in spared or not is_same(row[1], name)]
            if left != rows:
                csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(left)
                with replacing(path) as file:
                    file.write(text.getvalue().encode("utf-8-sig"))
                changed += 1
    return changed


def naming(site: Site, person: Redactor) -> list[Path]:
    """The other files whose name or plain text names the person."""
    word, found = max(words_of(person.name), key=len), []
    for path, content in _contents(site):
        wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        lines = [path.name, *content.decode("utf-16" if wide else "utf-8", "ignore").splitlines()]
        if any(word in fold(line) and person.whole_name(line) != line for line in lines):
            found.append(path.relative_to(site.folder))
    return found


def _contents(site: Site) -> Iterator[tuple[Path, bytes]]:
    for path in _under(site):
        is_own = path.suffix in (".mcap", ".safetensors") or path.name.startswith(f"{site.database.name}-")
        if not is_own and path != site.database:
            with suppress(OSError):
                if path.stat().st_size <= limits.TABLE.size:
                    yield path, path.read_bytes()


def _under(site: Site) -> list[Path]:
    """Hidden folders and Python environments are not the desk's. `recordings` may be a link to another disk."""
    found = set(site.recordings.glob("*"))
    for folder, inner, names in os.walk(site.folder):
        inner[:] = [name for name in inner if name[0] != "." and not Path(folder, name, "pyvenv.cfg").exists()]
        found |= {Path(folder, name) for name in names}
    return sorted(path for path in found if path.is_file())
