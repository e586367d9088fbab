"""Install YARP and iCub's programs from conda-forge: `python -m deploy.robots.icub.install`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from perception.errors import InputError

YARP = "3.12.2"
PACKAGES = ("python=3.14", f"libyarp={YARP}", f"yarp-python={YARP}", "libicub-main=2.11.1")
_RECEIPT = "usher-packages.txt"
_HOW = f"`make setup-icub` or, with no checkout, `{sys.executable} -m deploy.robots.icub.install`"


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "usher", f"yarp-{YARP}")


def is_installed() -> bool:
    """Whether an installation of these very packages ran to its end."""
    receipt = default_folder() / _RECEIPT
    return receipt.is_file() and tuple(receipt.read_text().split()) == PACKAGES


def find(folder: Path | None = None) -> Path:
    """The conda environment that holds YARP: `folder` if the site names one, or else the one that `install` made."""
    if folder is None:
        if not is_installed():
            raise InputError(f"YARP is not installed in {default_folder()}; run {_HOW}.")
        return default_folder()
    folder = folder.expanduser().absolute()
    if not (folder / "bin/python").is_file():
        raise InputError(
            f"robot.icub.yarp_folder: {folder} has no bin/python; name a conda environment that holds yarp-python, "
            f"or leave the setting out and run {_HOW}."
        )
    return folder


def install() -> None:
    folder = default_folder()
    if is_installed():
        print(f"YARP {YARP} is already in {folder}.")
        return
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        raise InputError(
            "YARP comes from conda-forge, and none of micromamba, mamba and conda is on the PATH. Install micromamba "
            "(https://mamba.readthedocs.io) and run this again. The PyPI package `yarp` is an unrelated library."
        )
    print(f"Installing YARP {YARP} and icub-main in {folder}: about 600 MB to download, 2.6 GB on disk.", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    command = [conda, "create", "--yes", "--prefix", str(folder), "--override-channels", "-c", "conda-forge", *PACKAGES]
    if subprocess.run(command, check=False).returncode:
        raise InputError(f"{conda} could not install YARP, for the reason above. Mend that and run this again.")
    (folder / _RECEIPT).write_text("\n".join(PACKAGES))


if __name__ == "__main__":
    try:
        install()
    except InputError as error:
        print(f"usher: {error}", file=sys.stderr)
        sys.exit(2)
