"""What goes into a visitor's invitation."""

from datetime import date, datetime
from pathlib import Path

import cv2

from deploy.office.settings import OfficeSettings
from deploy.office.sources import appointments_in, directory_of, fetch, listed
from deploy.site.folder import Site
from knowledge.receiving.names import is_same
from perception.codes import picture_of
from perception.errors import InputError
from perception.sources.calendars.appointment import Appointment, Notes, is_address


def next_appointment(site: Site, visitor: str, host: str | None, day: date | None) -> Appointment:
    place, since = site.table(OfficeSettings).appointments, day or datetime.now(site.zone).date()
    if not place:
        raise InputError(f"{site.folder / 'site.toml'}: office.appointments names no file.")
    content, source = fetch(site.folder, place)
    theirs = [
        one
        for one in appointments_in(site, content, source, since, day, listed(directory_of(site, Notes())), Notes())
        if not is_address(one.visitor) and is_same(visitor, one.visitor) and is_same(host or one.host, one.host)
    ]
    if not theirs:
        raise InputError(f'{source}: no appointment for "{visitor}" {"on" if day else "from"} {since}.')
    hosts = sorted({one.host for one in theirs if one.start.date() == theirs[0].start.date()})
    if len(hosts) > 1:
        raise InputError(f'{source}: "{visitor}" has more than one host; choose with --host from {", ".join(hosts)}.')
    return theirs[0]


def write_picture(code: str, path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise InputError(f"{path}: the picture is a PNG; end its name with .png.")
    picture = picture_of(code)
    # The digits are there for those who would rather say or type them.
    picture = cv2.copyMakeBorder(picture, 0, 50, 0, 0, cv2.BORDER_CONSTANT, value=(255, 255, 255))  # type: ignore[assignment]
    cv2.putText(
        picture,
        f"{code[:4]} {code[4:]}",
        (95, len(picture) - 20),
        cv2.FONT_HERSHEY_DUPLEX,
        1.5,
        (0, 0, 0),
        2,
        cv2.LINE_AA,
    )
    path.write_bytes(cv2.imencode(".png", picture)[1].tobytes())
