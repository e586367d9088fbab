"""Whether badges can be drawn and printed. Nothing is printed."""

from collections.abc import Iterator

from deploy.office.badges.printer import Printer
from deploy.office.settings import BadgeSettings
from deploy.runtime.doctor import Finding
from deploy.site.folder import Site
from perception.errors import InputError

_SCRIPTS = {"Arabic": "\u0645", "Chinese": "\u738b", "Devanagari": "\u0930", "Korean": "\uae40", "Thai": "\u0e2a"}


def printer_findings(site: Site) -> Iterator[Finding]:
    if not (settings := site.table(BadgeSettings)).printer:
        return
    from deploy.office.badges.lettering import can_write

    try:
        fault = Printer(settings).state()[1]
        lacking = ", ".join(name for name, letter in _SCRIPTS.items() if not can_write(letter))
    except InputError as error:
        fault, lacking = str(error), ""
    text = "{} is ready, for labels of {:g} by {:g} mm.".format(settings.printer, *settings.size_mm)
    if lacking:
        text += f" Names in {lacking} print in Latin letters; install fonts-noto-core and fonts-noto-cjk for those."
    yield Finding("badges", not fault, f"They do not print on {settings.printer}: {fault}." if fault else text)
