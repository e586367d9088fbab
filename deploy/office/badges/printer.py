"""A CUPS printer, through CUPS's own commands."""

import os
import re
import subprocess

from deploy.office.settings import BadgeSettings
from perception.errors import InputError

ANSWER_S = 20.0
_FAULTS = {
    "media-jam": "it is jammed",
    "media-empty": "it is out of labels",
    "media-needed": "it is out of labels, or has the wrong ones",
    "cover-open": "its cover is open",
    "door-open": "its cover is open",
    "offline": "it is switched off or unplugged",
}
"""By printer-state-reasons (RFC 8011)."""


class PrinterError(InputError):
    """Its text is a clause for staff, and is the same for as long as the fault is."""


class Printer:
    def __init__(self, settings: BadgeSettings) -> None:
        self._settings, self._name = settings, settings.printer

    def state(self) -> tuple[bool, str]:
        """Whether it takes jobs, and what it says is wrong. A fault that is over may stand until its next job."""
        said = self._run("lpstat", "-l", "-p", self._name, "-a", self._name)
        alerts = "".join(re.findall(r"^\s+Alerts:(.*)", said, re.MULTILINE))
        fault = next((words for reason, words in _FAULTS.items() if reason in alerts), "")
        if re.search(r"^printer \S+ disabled", said, re.MULTILINE):
            return False, f"{fault or 'it is stopped'}; when that is mended, `cupsenable {self._name}` starts it again"
        if re.search(r"^\S+ not accepting", said, re.MULTILINE):
            return False, f"it refuses jobs; `cupsaccept {self._name}` makes it take them"
        return True, fault

    def submit(self, pdf: bytes, within_s: float) -> str:
        """Returns the job's id. Its title names nobody, since CUPS logs that."""
        usual = {
            "media": "Custom.{:g}x{:g}mm".format(*self._settings.size_mm),
            "print-scaling": "fit",
            "job-cancel-after": f"{within_s:.0f}",
        }
        options = [word for pair in (usual | self._settings.options).items() for word in ("-o", "=".join(pair))]
        said = self._run("lp", "-d", self._name, "-t", "Visitor badge", *options, given=pdf)
        if not (job := re.search(r"request id is (\S+)", said)):
            raise PrinterError("CUPS did not take the badge")
        return job[1]

    def is_waiting(self, job: str) -> bool:
        return bool(re.search(rf"(?im)^{re.escape(job)} ", self._run("lpstat", "-o")))

    def end(self, job: str) -> bool:
        """Cancel it unless it is over. Returns whether it was printed, as one that CUPS has forgotten counts."""
        try:
            self._run("cancel", job)
        except PrinterError as refusal:
            if self.is_waiting(job):
                raise
            # No other command tells a job that was printed from one that was given up.
            return not re.search("already (aborted|canceled)", str(refusal))
        return False

    def _run(self, command: str, *arguments: str, given: bytes = b"") -> str:
        server = ["-h", self._settings.server] if self._settings.server else []
        try:
            # With a session of its own it has no terminal, and so cannot ask for a password there.
            done = subprocess.run(
                [command, *server, *arguments],
                input=given,
                capture_output=True,
                timeout=ANSWER_S,
                env=os.environ | {"LC_ALL": "C"},
                start_new_session=True,
                check=False,
            )
        except FileNotFoundError:
            raise PrinterError("CUPS is not installed; install the package cups") from None
        except subprocess.TimeoutExpired:
            raise PrinterError("CUPS does not answer") from None
        if done.returncode:
            raise PrinterError(self._cause(done.stderr.decode(errors="replace"), was_probe=arguments == ("-r",)))
        return done.stdout.decode(errors="replace")

    def _cause(self, said: str, *, was_probe: bool) -> str:
        if was_probe or "is running" not in self._run("lpstat", "-r"):
            return "CUPS is not running, or is not at badges.server"
        if re.search("Invalid destination|does not exist|Unknown destination", said):
            return "CUPS has no such printer; `lpstat -e` lists those that it has"
        return f"CUPS says: {' '.join(said.partition(':')[2].split())[:200].rstrip('.')}"
