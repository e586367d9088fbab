"""What is particular to this head. Usher itself checks that a robot's driver connects."""

from collections.abc import Iterator

from deploy.runtime.doctor import Finding
from deploy.site.folder import Site


def findings(site: Site) -> Iterator[Finding]:
    if site.settings.running.camera == "robot":
        yield Finding("pan-tilt head", False, "It has no camera. Set running.camera to the number of a fixed webcam.")
