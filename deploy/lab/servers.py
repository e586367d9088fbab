"""A real Dovecot and a real CUPS, each in a temporary folder and reachable only from this computer."""

import getpass
import grp
import os
import shutil
import socket
import ssl
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from imapclient import IMAPClient

from perception.errors import InputError

IS_ROOT = os.geteuid() == 0
PASSWORD = "hush-ü(hush"


class NotInstalledError(InputError):
    """A server's program is missing."""


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def _program(name: str, package: str) -> str:
    if not (found := shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")):
        raise NotInstalledError(f"{name} is not installed; it is in Debian's {package}.")
    return found


@contextmanager
def _folder() -> Iterator[Path]:
    """Both servers work as other users, who cannot enter a private folder."""
    with TemporaryDirectory(prefix="usher-") as name:
        os.chmod(name, 0o755)
        yield Path(name)


def certificate_in(folder: Path) -> tuple[Path, Path]:
    """One for 127.0.0.1 that signs itself, and its key."""
    files = folder / "certificate.pem", folder / "key.pem"
    making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names: list[str | Path] = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", files[0], "-keyout", files[1]]
    subprocess.run([_program("openssl", "openssl"), *making.split(), *names], check=True, capture_output=True)
    return files


class _Server:
    _command: list[str | Path]
    _family: socket.AddressFamily
    _address: str | tuple[str, int]

    def start(self) -> None:
        self._process = subprocess.Popen(self._command, stdin=subprocess.DEVNULL)
        wait_until(lambda: self._process.poll() is not None or self._answers())
        assert self._process.poll() is None

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()

    def _answers(self) -> bool:
        with suppress(OSError), socket.socket(self._family) as probe:
            probe.connect(self._address)
            return True
        return False


class Dovecot(_Server):
    """Any user can log in with `PASSWORD`, and finds an empty mailbox."""

    def __init__(self, folder: Path) -> None:
        self._command = [_program("dovecot", "dovecot-imapd"), "-F", "-c", folder / "dovecot.conf"]
        self.certificate, key = certificate_in(folder)
        with socket.socket() as one, socket.socket() as other:
            one.bind(("127.0.0.1", 0))
            other.bind(("127.0.0.1", 0))
            self.port, self.plain_port = one.getsockname()[1], other.getsockname()[1]
        self._family, self._address = socket.AF_INET, ("127.0.0.1", self.port)
        user, group = ("dovecot", "dovecot") if IS_ROOT else (getpass.getuser(), grp.getgrgid(os.getgid()).gr_name)
        (folder / "mail").mkdir()
        shutil.chown(folder / "mail", user, group)
        (folder / "dovecot.conf").write_text(f"""
            base_dir = {folder}/run
            state_dir = {folder}/state
            log_path = {folder}/log
            protocols = imap
            listen = 127.0.0.1
            ssl_cert = <{self.certificate}
            ssl_key = <{key}
            default_internal_user = {user}
            default_internal_group = {group}
            default_login_user = {"dovenull" if IS_ROOT else user}
            first_valid_uid = 1
            auth_failure_delay = 0
            mail_location = maildir:~/Maildir
            mail_fsync = never
            passdb {{
              driver = static
              args = password={PASSWORD}
            }}
            userdb {{
              driver = static
              args = uid={user} gid={group} home={folder}/mail/%u
            }}
            service anvil {{
              chroot =
              unix_listener anvil-auth-penalty {{
                mode = 0
              }}
            }}
            service imap-login {{
              chroot =
              inet_listener imap {{
                port = {self.plain_port}
              }}
              inet_listener imaps {{
                port = {self.port}
              }}
            }}
            """)

    def client(self, user: str) -> IMAPClient:
        imap = IMAPClient("127.0.0.1", self.port, ssl_context=ssl.create_default_context(cafile=self.certificate))
        imap.plain_login(user, PASSWORD)
        return imap


_BACKEND = """#!/bin/sh
[ $# = 0 ] && exit 0
case $(cat {tray}/mode) in
    jam) echo "STATE: +media-jam-error" >&2; exit 4 ;;
    hang) exec sleep 600 ;;
    abort) exit 5 ;;
esac
echo "STATE: -media-jam-error" >&2
echo "$3 $5" > {tray}/$1.options
cat ${{6:-}} > {tray}/$1.part && mv {tray}/$1.part {tray}/$1.pdf
"""


class Cups(_Server):
    """Its printer, `labels`, writes each job to a file in `tray`, unless it is told to jam, hang or abort."""

    def __init__(self, folder: Path) -> None:
        daemon = _program("cupsd", "cups-daemon")
        _program("lp", "cups-client")
        self._command = [daemon, "-f", "-c", folder / "cupsd.conf", "-s", folder / "cups-files.conf"]
        self.socket, self.tray = str(folder / "socket"), folder / "tray"
        self._family, self._address = socket.AF_UNIX, self.socket
        for name in (
            "tray",
            "spool",
            "tmp",
            "state",
            "cache",
            "bin/backend",
            "bin/filter",
            "data/mime",
            "data/banners",
        ):
            (folder / name).mkdir(parents=True)
        self.tray.chmod(0o777)
        (folder / "bin/daemon").symlink_to("/usr/lib/cups/daemon")
        (folder / "bin/backend/tray").write_text(_BACKEND.format(tray=self.tray))
        (folder / "bin/backend/tray").chmod(0o700)
        (folder / "data/mime/mime.types").write_text(
            "application/pdf string(0,%PDF)\napplication/octet-stream\napplication/vnd.cups-raw\n"
        )
        (folder / "printers.conf").write_text(
            "<Printer labels>\nDeviceURI tray:/\nState Idle\nAccepting Yes\nErrorPolicy stop-printer\n</Printer>\n"
        )
        (folder / "cupsd.conf").write_text(
            f"Listen {self.socket}\nBrowsing No\nBrowseLocalProtocols none\nWebInterface No\nDirtyCleanInterval 0\n"
            "<Policy default>\n<Limit All>\nOrder deny,allow\n</Limit>\n</Policy>\n"
        )
        places = {"ServerRoot": "", "ServerBin": "bin", "DataDir": "data", "RequestRoot": "spool", "StateDir": "state"}
        places |= {"CacheDir": "cache", "TempDir": "tmp", "ErrorLog": "log", "AccessLog": "log", "PageLog": "log"}
        places |= {"Printcap": "printcap"}
        (folder / "cups-files.conf").write_text("".join(f"{name} {folder / place}\n" for name, place in places.items()))
        self.set("print")

    def set(self, mode: str) -> None:
        (self.tray / "mode").write_text(mode)

    def run(self, command: str, *arguments: str) -> str:
        words = [_program(command, "cups-client"), "-h", self.socket, *arguments]
        return subprocess.run(words, check=True, capture_output=True, text=True).stdout

    def printed(self) -> list[Path]:
        return sorted(self.tray.glob("*.pdf"), key=lambda path: int(path.stem))


S = TypeVar("S", Dovecot, Cups)


@contextmanager
def running(kind: type[S]) -> Iterator[S]:
    with _folder() as folder:
        (server := kind(folder)).start()
        try:
            yield server
        finally:
            server.stop()
