"""How staff acknowledge an emergency away from the console: by the link in the alert, or with `usher acknowledge`."""

from deploy.site.folder import Site
from deploy.site.keys import stored_key

_NOTE = ".acknowledged"


def token(site: Site) -> str:
    """The secret in the link."""
    return stored_key(site.state / "alerts.key")


def leave_acknowledgement(site: Site) -> None:
    """It is an empty file, for which even a full disk has room."""
    (site.state / _NOTE).touch(mode=0o600)


def take_acknowledgement(site: Site) -> bool:
    try:
        (site.state / _NOTE).unlink()
    except OSError:
        return False
    return True
